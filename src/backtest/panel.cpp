#include "panel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../engine/runs.h"

namespace purgefold {

namespace {

// A series with fewer steps cannot show its own usual one.
constexpr Row kFewestSteps = 7;

// Clock changes and months vary a step by less than this, and a missed bar doubles it.
constexpr double kStepSlack = 1.5;

// Calls `visit(series, from, to)` for each step from one of a series' bars to its next.
template <typename Visit>
void each_step(const Panel& panel, const Visit& visit) {
  std::vector<Row> latest = panel.by_series(kNoBar);
  panel.each([&](Row /*row*/, Row series, Row bar) {
    if (latest[series] != kNoBar && latest[series] != bar) visit(series, latest[series], bar);
    latest[series] = bar;
  });
}

}  // namespace

std::vector<Row> last_bars(const Panel& panel) {
  std::vector<Row> last = panel.by_series(kNoBar);
  panel.each([&](Row /*row*/, Row series, Row bar) { last[series] = bar; });
  return last;
}

std::vector<Row> repeated_rows(const Panel& panel) {
  std::vector<Row> latest = panel.by_series(kNoBar);
  std::vector<Row> found;
  panel.each([&](Row row, Row series, Row bar) {
    if (latest[series] == bar) found.push_back(row);
    latest[series] = bar;
  });
  return found;
}

std::vector<Row> unpriced_rows(const Panel& path, const Panel& market) {
  std::vector<Row> priced = market.by_series(kNoBar);
  std::vector<Row> found;
  for (Row bar = 0; bar < path.n_bars(); ++bar) {
    if (path.edges[bar] == path.edges[bar + 1]) continue;
    market.each_in(bar, [&](Row /*row*/, Row series) { priced[series] = bar; });
    path.each_in(bar, [&](Row row, Row series) {
      if (priced[series] != bar) found.push_back(row);
    });
  }
  return found;
}

std::vector<Row> exit_bars(const Panel& path, const Panel& market, View<Row> due, Row count) {
  // The market again, by series: series `s` has its bars from `ends[s - 1]` up to `ends[s]`.
  std::vector<Row> ends = market.by_series(0);
  for (const Row series : market.series) ++ends[series];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
  std::vector<Row> passed = ends;
  std::vector<Row> bars(market.series.size());
  market.each([&](Row /*row*/, Row series, Row bar) { bars[ends[series]++] = bar; });

  std::vector<Row> exits(path.series.size());
  path.each([&](Row row, Row series, Row bar) {
    const Row end = ends[series];
    Row& own = passed[series];
    own = gallop(own, end, [&](Row i) { return bars[i] < bar; });
    const Row from = gallop(own, end, [&](Row i) { return bars[i] < due[row]; });
    exits[row] = own == end ? bar : bars[count < end - from ? from + count : end - 1];
  });
  return exits;
}

Clashes count_clashes(const Panel& panel, View<double> times) {
  // Of the passage from each bar to the next: a step starts at it, ends at it, or is just it.
  constexpr unsigned kLeft = 1;
  constexpr unsigned kResumed = 2;
  constexpr unsigned kLinked = 4;
  std::vector<unsigned> passages(times.size());
  std::vector<double> shortest = panel.by_series(HUGE_VAL);
  std::vector<Row> steps = panel.by_series(0);
  each_step(panel, [&](Row series, Row from, Row to) {
    shortest[series] = std::min(shortest[series], times[to] - times[from]);
    ++steps[series];
    passages[from] |= to == from + 1 ? kLinked : kLeft;
    passages[to - 1] |= kResumed;
  });
  Clashes found;
  found.handovers =
      static_cast<Row>(std::count(passages.begin(), passages.end(), kLeft | kResumed));
  const double shortest_of_all = *std::min_element(shortest.begin(), shortest.end());
  each_step(panel, [&](Row series, Row from, Row to) {
    const double usual = steps[series] < kFewestSteps ? shortest_of_all : shortest[series];
    if (to > from + 1 && times[to] - times[from] < kStepSlack * usual) ++found.skips;
  });
  return found;
}

}  // namespace purgefold
