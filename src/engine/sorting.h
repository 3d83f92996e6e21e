#ifndef PURGEFOLD_ENGINE_SORTING_H
#define PURGEFOLD_ENGINE_SORTING_H

#include <algorithm>
#include <numeric>
#include <utility>

#include "labels.h"
#include "narrow.h"

namespace purgefold {

// Puts rows in time order by counting them, which needs no comparison of rows. A panel has few
// distinct times, and only those are sorted.
class TimeCounts {
 public:
  explicit TimeCounts(const Labels& labels)
      : labels_(labels),
        exact_(labels.clock.reads_doubles() ? Clock::Kind::kNumbers : Clock::Kind::kTicks, 0) {}

  // False as soon as there are too many distinct times for this to pay.
  bool count() {
    const auto most = static_cast<std::size_t>(std::clamp(labels_.size / 8, 1 << 10, 1 << 17));
    each_row([&](Row /*row*/, Row& count) {
      ++count;
      return entries_.size() <= most;
    });
    return entries_.size() <= most;
  }

  bool are_integers() const {
    std::vector<std::int32_t> integers(entries_.size());
    const auto stored = [this](Row id) { return entries_[id].stored; };
    return exact_.reads_doubles() &&
           narrow(static_cast<Row>(integers.size()), stored, integers.data());
  }

  // Writes the row numbers in time order, ties in their own order, and their stored times.
  template <typename Stored>
  void write(Row* numbers, Stored* starts) {
    std::vector<Row> ids(entries_.size() - 1);
    std::iota(ids.begin(), ids.end(), 1);
    const auto key = [this](Row id) { return exact_.key(entries_[id].stored); };
    std::sort(ids.begin(), ids.end(), [&](Row a, Row b) { return key(a) < key(b); });
    Row place = 0;
    for (const Row id : ids) {
      std::fill_n(starts + place, entries_[id].count, static_cast<Stored>(entries_[id].stored));
      place += std::exchange(entries_[id].count, place);
    }
    each_row([numbers](Row row, Row& next_place) {
      numbers[next_place++] = row + 1;
      return true;
    });
  }

 private:
  // Entry 0 stands for none.
  struct Entry {
    double stored = 0;
    Time key = 0;
    Row count = 0;
  };

  // Calls `visit(row, the count of its time)` until that gives false. Each series of a panel goes
  // through much the same times, so a row's entry is usually the one after the last row's.
  template <typename Visit>
  void each_row(const Visit& visit) {
    const TimeColumn starts = labels_.starts;
    const Clock exact = exact_;
    const Row size = labels_.size;
    for (Row row = 0; row < size;) {
      const Row id = id_of(starts[row]);
      Entry* entry = &entries_[id];
      const Entry* const end = entries_.data() + entries_.size();
      do {
        if (!visit(row, entry->count)) return;
      } while (++row < size && ++entry != end && entry->key == exact.key(starts[row]));
    }
  }

  Row id_of(double stored) {
    const Time key = exact_.key(stored);
    Row& slot = slot_of(key);
    if (slot != 0) return slot;
    const Row id = slot = static_cast<Row>(entries_.size());
    entries_.push_back({stored, key, 0});
    if (4 * entries_.size() > slots_.size()) grow();
    return id;
  }

  Row& slot_of(Time key) {
    const auto bits = static_cast<std::uint64_t>(key);
    std::size_t slot = ((bits ^ (bits >> 32U)) * 0x9E3779B97F4A7C15ULL) >> 40U;
    for (;; ++slot) {
      Row& id = slots_[slot & (slots_.size() - 1)];
      if (id == 0 || entries_[id].key == key) return id;
    }
  }

  void grow() {
    slots_.assign(4 * slots_.size(), 0);
    for (std::size_t id = 1; id < entries_.size(); ++id) {
      slot_of(entries_[id].key) = static_cast<Row>(id);
    }
  }

  const Labels& labels_;
  Clock exact_;
  std::vector<Entry> entries_ = std::vector<Entry>(1);
  std::vector<Row> slots_ = std::vector<Row>(256);
};

}  // namespace purgefold

#endif
