#include "comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "../engine/lanes.h"
#include "rounding.h"

namespace purgefold {
namespace {

// A draw that repeats the observed signs must count, whatever the order of its sum.
constexpr double kSlack = 1e-5;

// A model that wins a little in most blocks and loses heavily in a few looks best in the samples
// that missed its losses, which also have the least spread. Hall's (1992) transformation takes that
// out of a positive t statistic. `skew` is the skewness of the sum. It never raises the statistic.
double without_skew(double t, double skew) {
  if (skew >= 0) return t;
  const double bend = skew * t / 3;
  return std::clamp(t * (1 + bend + bend * bend / 3) + skew / 6, 0.0, t);
}

// The skewness of a sum, from its value in a sample of `n` blocks. A value that symmetric blocks
// could give by chance is mostly noise, and is shrunk. A clear one is raised, since the
// samples that mislead are those that understate it, as small ones do most. The constants come from
// bench/calibration.R.
double likely_skew(double seen, double n) {
  if (n < 3) return 0;
  const double z_squared = seen * seen * n * (n + 1) * (n + 3) / (6 * (n - 2));
  return seen * std::min(1 + 40 / n, 1.75) * z_squared / (z_squared + 5);
}

// How far one model is ahead of another, and what turns a draw's sum into such a lead.
struct Lead {
  double observed = 0;
  double scale = 0;
};

class Pairs {
 public:
  Pairs(const arma::mat& gains, arma::vec shortfalls)
      : blocks_(gains.n_rows),
        shortfalls_(std::move(shortfalls)),
        totals_(arma::sum(gains, 0)),
        sizes_(arma::sqrt(arma::sum(arma::square(gains), 0))),
        residuals_(gains.each_row() - totals_ / blocks_) {
    residuals_.resize(gains.n_rows + gains.n_rows % 2, gains.n_cols);  // zeros fill the last lanes
  }

  Lead lead(arma::uword a, arma::uword b) const {
    Lanes square_lanes{};
    Lanes cube_lanes{};
    for (arma::uword i = 0; i < residuals_.n_rows; i += 2) {
      const Lanes gap = load(residuals_.colptr(a) + i) - load(residuals_.colptr(b) + i);
      square_lanes += gap * gap;
      cube_lanes += gap * gap * gap;
    }
    const double squares = square_lanes[0] + square_lanes[1];
    const double sum = totals_[a] - totals_[b];
    const double size = std::sqrt(squares + sum * sum / blocks_);
    if (size <= kTiedShare * (sizes_[a] + sizes_[b])) return {};
    const double spread = std::sqrt(squares);
    if (spread <= kTiedShare * size) return {sum / size, 1 / size};
    const double skew = likely_skew((cube_lanes[0] + cube_lanes[1]) / squares / spread, blocks_);
    const double shortfall = std::max(shortfalls_[a], shortfalls_[b]);
    const double t = without_skew(std::abs(sum) / spread * std::sqrt((1 - 1 / blocks_) / shortfall),
                                  sum > 0 ? skew : -skew);
    return {std::copysign(t * std::sqrt(blocks_ / (blocks_ - 1 + t * t)), sum), 1 / size};
  }

 private:
  double blocks_;
  arma::vec shortfalls_;
  arma::rowvec totals_;
  arma::rowvec sizes_;
  arma::mat residuals_;
};

// The loops below take this many columns in one pass over the draws, which saves loads and stores.
// Past the last column they repeat it.
constexpr arma::uword kAtOnce = 4;

}  // namespace

arma::mat flipped_sums(const arma::mat& gains, const arma::mat& signs) {
  arma::mat sums(signs.n_rows, gains.n_cols, arma::fill::zeros);
  for (arma::uword model = 0; model < gains.n_cols; ++model) {
    double* sum = sums.colptr(model);
    for (arma::uword first = 0; first < gains.n_rows; first += kAtOnce) {
      std::array<const double*, kAtOnce> sign{};
      std::array<Lanes, kAtOnce> gain{};
      for (arma::uword k = 0; k < kAtOnce; ++k) {
        sign[k] = signs.colptr(std::min(first + k, gains.n_rows - 1));
        gain[k] = both(first + k < gains.n_rows ? gains.at(first + k, model) : 0);
      }
      for (arma::uword i = 0, draws = signs.n_rows; i < draws; i += 2) {
        const auto term = [&](arma::uword k) { return load(sign[k] + i) * gain[k]; };
        store(sum + i, load(sum + i) + ((term(0) + term(1)) + (term(2) + term(3))));
      }
    }
  }
  return sums;
}

StepDown::StepDown(arma::uword models)
    : order_(models), observed_(models), exceeded_(models, arma::fill::zeros) {}

void StepDown::count(arma::uword step, const arma::vec& extremes) {
  exceeded_[step] += static_cast<double>(arma::accu(extremes >= observed_[step] - kSlack));
  if (step == 0) draws_ += static_cast<double>(extremes.n_elem);
}

arma::vec StepDown::p_values() const {
  arma::vec values(order_.n_elem);
  double highest = 0;
  for (arma::uword step = 0; step < order_.n_elem; ++step) {
    highest = std::max(highest, (exceeded_[step] + 1) / (draws_ + 1));
    values[order_[step]] = highest;
  }
  return values;
}

arma::vec StepDown::leads() const {
  arma::vec values(order_.n_elem);
  values(order_) = observed_;
  return values;
}

// With thousands of models the matrix is large, so its upper half holds the pairs' leads until the
// order of elimination is known.
BestSet::BestSet(const arma::mat& gains, const arma::vec& shortfalls, arma::uword models)
    : StepDown(models), scales_(models, models, arma::fill::zeros) {
  const Pairs pairs(gains, shortfalls);
  for (arma::uword a = 0; a < models; ++a) {
    for (arma::uword b = 0; b < a; ++b) {
      const Lead lead = pairs.lead(a, b);
      scales_.at(a, b) = lead.scale;
      scales_.at(b, a) = lead.observed;
    }
  }
  eliminate();
  scales_ = arma::symmatl(scales_);
}

// The order of elimination needs no draws: next goes the model that is furthest behind a rival.
void BestSet::eliminate() {
  const arma::uword models = order_.n_elem;
  std::vector<arma::uword> left(models);
  std::iota(left.begin(), left.end(), 0);
  arma::uvec rival(models);
  arma::vec behind(models);
  const auto find_rival = [&](arma::uword model) {
    rival[model] = model;
    behind[model] = 0;
    for (const arma::uword other : left) {
      const double gap = other > model ? scales_.at(model, other) : -scales_.at(other, model);
      if (gap <= behind[model]) continue;
      behind[model] = gap;
      rival[model] = other;
    }
  };
  std::for_each(left.begin(), left.end(), find_rival);
  for (arma::uword step = 0; step < models; ++step) {
    const auto worst =
        std::max_element(left.begin(), left.end(),
                         [&](arma::uword a, arma::uword b) { return behind[a] < behind[b]; });
    order_[step] = *worst;
    observed_[step] = behind[*worst];
    left.erase(worst);
    for (const arma::uword model : left) {
      if (rival[model] == order_[step]) find_rival(model);
    }
  }
}

// Going backwards, each step adds one model's pairs to the range, so each pair is met once.
void BestSet::add_draws(const arma::mat& sums, arma::uword draws) {
  const arma::uword models = order_.n_elem;
  arma::vec ranges(sums.n_rows, arma::fill::zeros);
  double* range = ranges.memptr();
  for (arma::uword step = models; step-- > 0;) {
    const double* own = sums.colptr(order_[step]);
    for (arma::uword first = step + 1; first < models; first += kAtOnce) {
      std::array<const double*, kAtOnce> other{};
      std::array<Lanes, kAtOnce> scale{};
      for (arma::uword k = 0; k < kAtOnce; ++k) {
        const arma::uword model = order_[std::min(first + k, models - 1)];
        other[k] = sums.colptr(model);
        scale[k] = both(scales_.at(model, order_[step]));
      }
      for (arma::uword i = 0; i < draws; i += 2) {
        const auto gap = [&](arma::uword k) {
          return (load(other[k] + i) - load(own + i)) * scale[k];
        };
        const Lanes high = greater(greater(gap(0), gap(1)), greater(gap(2), gap(3)));
        const Lanes low = lesser(lesser(gap(0), gap(1)), lesser(gap(2), gap(3)));
        store(range + i, greater(load(range + i), greater(high, -low)));
      }
    }
    count(step, ranges.head(draws));
  }
}

AgainstBenchmark::AgainstBenchmark(const arma::mat& gains, const arma::vec& shortfalls,
                                   arma::uword models, arma::uword benchmark)
    : StepDown(models), benchmark_(benchmark), scales_(models) {
  const Pairs pairs(gains, shortfalls);
  arma::vec ahead(models);
  for (arma::uword model = 0; model < models; ++model) {
    const Lead lead = pairs.lead(model, benchmark);
    scales_[model] = lead.scale;
    // The benchmark and its copies come last, and are never rejected.
    ahead[model] = lead.scale > 0 ? lead.observed : -arma::datum::inf;
  }
  order_ = arma::stable_sort_index(ahead, "descend");
  observed_ = ahead(order_);
}

void AgainstBenchmark::add_draws(const arma::mat& sums, arma::uword draws) {
  arma::vec highest(sums.n_rows, arma::fill::value(-arma::datum::inf));
  for (arma::uword step = order_.n_elem; step-- > 0;) {
    const arma::uword model = order_[step];
    if (scales_[model] > 0) {
      highest = arma::max(highest, (sums.col(model) - sums.col(benchmark_)) * scales_[model]);
    }
    count(step, highest.head(draws));
  }
}

}  // namespace purgefold
