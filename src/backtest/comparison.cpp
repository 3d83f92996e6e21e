#include "comparison.h"

#include "../engine/lanes.h"
#include "rounding.h"

namespace purgefold {
namespace {

// A draw that repeats the observed signs must count, whatever the order of its sum.
constexpr double kSlack = 1e-5;

arma::vec column_lengths(const arma::mat& gains) {
  return arma::sqrt(arma::sum(arma::square(gains), 0)).t();
}

double pair_scale(const arma::mat& gains, const arma::vec& lengths, arma::uword a, arma::uword b) {
  const double length =
      std::sqrt(arma::accu(arma::square(gains.unsafe_col(a) - gains.unsafe_col(b))));
  return length > kTiedShare * (lengths[a] + lengths[b]) ? 1 / length : 0;
}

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

// The order of elimination needs no draws: next goes the model that is furthest behind a rival.
BestSet::BestSet(const arma::mat& gains, arma::uword models)
    : StepDown(models), scales_(models, models, arma::fill::zeros) {
  const arma::vec lengths = column_lengths(gains);
  for (arma::uword a = 0; a < models; ++a) {
    for (arma::uword b = 0; b < a; ++b) {
      scales_.at(a, b) = scales_.at(b, a) = pair_scale(gains, lengths, a, b);
    }
  }
  const arma::rowvec totals = arma::sum(gains, 0);
  std::vector<arma::uword> left(models);
  std::iota(left.begin(), left.end(), 0);
  arma::uvec rival(models);
  arma::vec behind(models);
  const auto find_rival = [&](arma::uword model) {
    rival[model] = model;
    behind[model] = 0;
    for (const arma::uword other : left) {
      const double gap = (totals[other] - totals[model]) * scales_.at(other, model);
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

AgainstBenchmark::AgainstBenchmark(const arma::mat& gains, arma::uword models,
                                   arma::uword benchmark)
    : StepDown(models), benchmark_(benchmark), scales_(models) {
  const arma::vec lengths = column_lengths(gains);
  const arma::rowvec totals = arma::sum(gains, 0);
  arma::vec ahead(models);
  for (arma::uword model = 0; model < models; ++model) {
    scales_[model] = pair_scale(gains, lengths, model, benchmark);
    // The benchmark and its copies come last, and are never rejected.
    ahead[model] = scales_[model] > 0 ? (totals[model] - totals[benchmark]) * scales_[model]
                                      : -arma::datum::inf;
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
