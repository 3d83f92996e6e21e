#ifndef PURGEFOLD_ENGINE_SERIES_H
#define PURGEFOLD_ENGINE_SERIES_H

#include <numeric>
#include <utility>

#include "timeline.h"

namespace purgefold {

// Whether some series lacks a bar between its own first and last. `series_of(row)` gives a row's
// series, from 0 to `count` - 1.
template <typename SeriesOf>
bool has_halts(const Timeline& timeline, Row count, const SeriesOf& series_of) {
  std::vector<Row> latest_bar(count, std::numeric_limits<Row>::max());
  for (Row row = 0, bar = 0; row < timeline.size(); ++bar) {
    for (const Row end = timeline.bars().round_up(row + 1); row < end; ++row) {
      if (std::exchange(latest_bar[series_of(row)], bar) < bar - 1) return true;
    }
  }
  return false;
}

// Counts bars within each row's own series, and gives the time at which each count ends.
class Series {
 public:
  // `codes` gives each row's series, from 1 to `count`. If it is empty, all rows are of one.
  Series(const Timeline& timeline, View<Row> codes, Row count)
      : timeline_(timeline), codes_(codes), offsets_(count + std::size_t{1}) {
    require(codes.empty() || codes.size() == static_cast<std::size_t>(timeline.size()),
            "series are missing");
    each_row([this](Row /*row*/, Row series, bool is_new) {
      offsets_[series + 1] += static_cast<Row>(is_new);
    });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  }

  // Whether every series has every bar, so that its counts are those of the shared bars.
  bool has_no_holes() const {
    return offsets_.back() == std::int64_t{timeline_.bars().count()} * count();
  }

  // Writes each row's stored time `bars` of its own bars after its own bar, or after its reach.
  // The data does not show when a count past a series' last row ends. One that `ends_labels` is
  // therefore open. Any other only widens a margin, and lasts as long as the longest whole count.
  void count_on(Row bars, bool from_reach, bool ends_labels, double* out) {
    list_times();
    const Clock& clock = timeline_.clock();
    const std::vector<Time> longest =
        ends_labels ? std::vector<Time>(count(), for_ever()) : longest_counts(bars);
    std::vector<Row> next = offsets_;
    each_row([&](Row row, Row series, bool is_new) {
      next[series] += static_cast<Row>(is_new);
      const Row end = offsets_[series + 1];
      const Row from = from_reach ? last_reached(row, next[series], end) : next[series] - 1;
      if (bars < end - from) {
        out[row] = clock.stored(times_[from + bars]);
        return;
      }
      const Row origin = from_reach ? timeline_.reach_end({row, row + 1}) - 1 : row;
      const Time whole = clock.later(timeline_.start(origin), longest[series]);
      out[row] = clock.stored(std::max(whole, clock.after(clock.after(times_[end - 1]))));
    });
  }

 private:
  Row count() const { return static_cast<Row>(offsets_.size()) - 1; }

  // Calls `visit(row, its series from 0, whether it is that series' first row in its bar)`.
  template <typename Visit>
  void each_row(const Visit& visit) const {
    std::vector<Row> latest_opener(count(), -1);
    for (Row opener = 0, end = 0; opener < timeline_.size(); opener = end) {
      end = timeline_.bars().round_up(opener + 1);
      for (Row row = opener; row < end; ++row) {
        const Row series = codes_.empty() ? 0 : codes_[row] - 1;
        require(series >= 0 && series < count(), "a series is not known");
        visit(row, series, latest_opener[series] != opener);
        latest_opener[series] = opener;
      }
    }
  }

  void list_times() {
    times_.resize(offsets_.back());
    std::vector<Row> next = offsets_;
    each_row([&](Row row, Row series, bool is_new) {
      if (is_new) times_[next[series]++] = timeline_.start(row);
    });
  }

  // The last of a series' bars before `end` that `row` reaches. It reaches those before `from`.
  Row last_reached(Row row, Row from, Row end) const {
    const Time limit =
        timeline_.margins().purge.bars == 0
            ? timeline_.limit(row)
            : timeline_.clock().after(timeline_.start(timeline_.reach_end({row, row + 1}) - 1));
    return gallop(from, end, [&](Row own) { return times_[own] < limit; }) - 1;
  }

  Time for_ever() const {
    return timeline_.clock().reads_doubles() ? timeline_.clock().key(HUGE_VAL) : kNever;
  }

  // Each series' longest whole count, or the longest of any series if it has none.
  std::vector<Time> longest_counts(Row bars) const {
    std::vector<Time> longest(count(), 0);
    for (Row series = 0; series < count(); ++series) {
      for (Row own = offsets_[series]; bars < offsets_[series + 1] - own; ++own) {
        longest[series] =
            std::max(longest[series], timeline_.clock().between(times_[own], times_[own + bars]));
      }
    }
    const Time overall = *std::max_element(longest.begin(), longest.end());
    std::replace(longest.begin(), longest.end(), Time{0}, overall == 0 ? for_ever() : overall);
    return longest;
  }

  const Timeline& timeline_;
  View<Row> codes_;
  std::vector<Row> offsets_;  // series i has the bars from offsets_[i] to offsets_[i + 1]
  std::vector<Time> times_;
};

}  // namespace purgefold

#endif
