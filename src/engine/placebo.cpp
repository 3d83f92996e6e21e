#include "placebo.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace purgefold {
namespace {

// A number from 0 up to `count`. The standard fixes this generator's output but not that of its
// distributions or of std::shuffle, which would give other placebos on another platform.
std::size_t draw_below(std::mt19937_64& random, std::size_t count) { return random() % count; }

// Sends each series from each of its rows in a cycle of bars to its next row in that cycle. Bars
// that a series lacks are passed over at no cost, so a sparse panel takes no longer than its rows.
class CycleLinker {
 public:
  CycleLinker(const MovingRows& moving, Row size, Row* sources)
      : moving_(moving), size_(size), sources_(sources), latest_(moving.series_count, 0) {}

  void link(View<Row> cycle) {
    for (const Row bar : cycle) add_bar(bar);
    for (const auto& [series, first] : firsts_) {
      sources_[latest_[series] - 1] = first;
      latest_[series] = 0;
    }
    firsts_.clear();
  }

 private:
  void add_bar(Row bar) {
    require(bar >= 1 && static_cast<std::size_t>(bar) < moving_.bar_edges.size(),
            "a bar is out of range");
    const Row end = moving_.bar_edges[bar];
    for (Row i = moving_.bar_edges[bar - 1]; i < end; ++i) {
      require(static_cast<std::size_t>(i) < moving_.rows.size(), "a bar has too many rows");
      const Row row = moving_.rows[i];
      const Row series = moving_.series[i] - 1;
      require(row >= 1 && row <= size_ && series >= 0 && series < moving_.series_count,
              "a row or its series is out of range");
      if (latest_[series] == 0) {
        firsts_.emplace_back(series, row);
      } else {
        sources_[latest_[series] - 1] = row;
      }
      latest_[series] = row;
    }
  }

  const MovingRows& moving_;
  Row size_;
  Row* sources_;
  std::vector<Row> latest_;                  // each series' latest row in this cycle, or 0
  std::vector<std::pair<Row, Row>> firsts_;  // the series in this cycle, each with its first row
};

}  // namespace

void draw_sources(const MovingRows& moving, std::uint64_t seed, Row size, Row* sources) {
  require(moving.series.size() == moving.rows.size() && moving.series_count >= 0,
          "series are missing");
  std::iota(sources, sources + size, 1);
  std::mt19937_64 random(seed);
  std::vector<Row> bars(moving.bars.begin(), moving.bars.end());
  CycleLinker linker(moving, size, sources);
  std::size_t next = 0;
  for (const Row group_size : moving.group_sizes) {
    require(static_cast<std::size_t>(group_size) <= bars.size() - next, "a group is too large");
    const std::size_t end = next + group_size;
    for (std::size_t i = next; i < end; ++i) {
      std::swap(bars[i], bars[i + draw_below(random, end - i)]);
    }
    // In a random permutation, the cycle through any one bar is as likely to have any length. So
    // cutting the shuffled bars into cycles in that way makes every permutation equally likely.
    while (next < end) {
      const std::size_t length = 1 + draw_below(random, end - next);
      linker.link({&bars[next], length});
      next += length;
    }
  }
}

void rebuild_prices(const SeriesLinks& links, View<Row> sources, View<double> ratios,
                    const double* base, double* prices) {
  const std::size_t size = ratios.size();
  require(sources.size() == size && links.previous.size() == size &&
              (links.order.empty() || links.order.size() == size),
          "the rows do not pair up");
  const auto index_of = [size](Row row) {
    require(row >= 1 && static_cast<std::size_t>(row) <= size, "a row is out of range");
    return static_cast<std::size_t>(row) - 1;
  };
  // The random reads get a loop of their own, in which none has to wait for the one before.
  std::transform(sources.begin(), sources.end(), prices,
                 [&](Row source) { return ratios[index_of(source)]; });
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t row = links.order.empty() ? i : index_of(links.order[i]);
    if (links.previous[row] != 0) prices[row] *= base[index_of(links.previous[row])];
  }
}

}  // namespace purgefold
