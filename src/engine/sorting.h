#ifndef PURGEFOLD_ENGINE_SORTING_H
#define PURGEFOLD_ENGINE_SORTING_H

#include <algorithm>
#include <numeric>
#include <utility>

#include "labels.h"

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
    Row id = 0;
    for (Row row = 0; row < labels_.size; ++row) {
      id = id_of(row, id);
      ++entries_[id].count;
      if (entries_.size() > most) return false;
    }
    return true;
  }

  // Writes the row numbers in time order, ties in their own order, and their stored times.
  void write(Row* numbers, double* starts) {
    std::vector<Row> ids(entries_.size() - 1);
    std::iota(ids.begin(), ids.end(), 1);
    const auto key = [this](Row id) { return exact_.key(entries_[id].stored); };
    std::sort(ids.begin(), ids.end(), [&](Row a, Row b) { return key(a) < key(b); });
    Row place = 0;
    for (const Row id : ids) {
      std::fill_n(starts + place, entries_[id].count, entries_[id].stored);
      place += std::exchange(entries_[id].count, place);
    }
    Row id = 0;
    for (Row row = 0; row < labels_.size; ++row) {
      id = id_of(row, id);
      numbers[entries_[id].count++] = row + 1;
    }
  }

 private:
  // Entry 0 stands for none.
  struct Entry {
    double stored = 0;
    Time key = 0;
    Row count = 0;
    Row next = 0;  // the time that last followed this one
  };

  // Each series of a panel goes through much the same times, so the one after `previous` is
  // usually known.
  Row id_of(Row row, Row previous) {
    const double stored = labels_.starts[row];
    const Time key = exact_.key(stored);
    const Row guess = entries_[previous].next;
    if (guess != 0 && entries_[guess].key == key) return guess;
    Row& slot = slot_of(key);
    if (slot == 0) {
      slot = static_cast<Row>(entries_.size());
      entries_.push_back({stored, key, 0, 0});
    }
    const Row id = entries_[previous].next = slot;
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
