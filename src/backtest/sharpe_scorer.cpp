#include "sharpe_scorer.h"

#include <algorithm>
#include <stdexcept>

#include "../engine/lanes.h"
#include "rounding.h"

namespace purgefold {
namespace {

constexpr arma::uword kDigitValues = 1U << kSegmentsPerDigit;

}  // namespace

SegmentSums::SegmentSums(const arma::mat& returns, const arma::uvec& edges)
    : trials_(returns.n_cols),
      digits_((edges.n_elem - 2) / kSegmentsPerDigit + 1),
      counts_(arma::conv_to<arma::vec>::from(arma::diff(edges))) {
  describe_segments(returns, edges);
  const arma::uword padded = means_.n_rows;
  centres_ = arma::sum(means_.each_row() % counts_.t(), 1) / arma::accu(counts_);
  floors_.zeros(padded);
  digit_counts_.zeros(digits_ * kDigitValues);
  digit_sums_.zeros(2 * padded, digits_ * kDigitValues);
  for (arma::uword segment = 0; segment < counts_.n_elem; ++segment) {
    const arma::vec offset = means_.col(segment) - centres_;
    const arma::vec squares = spreads_.col(segment) + counts_[segment] * arma::square(offset);
    const arma::vec sums = arma::join_cols(counts_[segment] * offset, squares);
    arma::vec rounding = means_.col(segment);
    rounding.transform(rounding_spread);
    floors_ += 1e-4 * squares + counts_[segment] * arma::square(rounding);
    for (arma::uword value = 0; value < kDigitValues; ++value) {
      if (((value >> (segment % kSegmentsPerDigit)) & 1U) == 0) continue;
      const arma::uword column = segment / kSegmentsPerDigit * kDigitValues + value;
      digit_counts_[column] += counts_[segment];
      digit_sums_.col(column) += sums;
    }
  }
}

// An odd last trial is doubled, to fill its pair of lanes.
void SegmentSums::describe_segments(const arma::mat& returns, const arma::uvec& edges) {
  means_.set_size(trials_ + trials_ % 2, counts_.n_elem);
  spreads_.set_size(arma::size(means_));
  for (arma::uword trial = 0; trial < means_.n_rows; ++trial) {
    const arma::vec series = returns.unsafe_col(std::min(trial, trials_ - 1));
    for (arma::uword segment = 0; segment < counts_.n_elem; ++segment) {
      const auto values = series.subvec(edges[segment], edges[segment + 1] - 1);
      // Summing about the first value leaves a constant segment's mean exact.
      const double mean = values[0] + arma::accu(values - values[0]) / counts_[segment];
      means_.at(trial, segment) = mean;
      spreads_.at(trial, segment) = arma::accu(arma::square(values - mean));
    }
  }
}

// Pools the segments without cancellation. A sample that is constant, within rounding, scores 0.
double SegmentSums::careful_score(arma::uword trial, const SegmentSet& set) const {
  double count = 0;
  double mean = 0;
  double spread = 0;
  for (arma::uword segment = 0; segment < counts_.n_elem; ++segment) {
    if (!has_segment(set, segment)) continue;
    const double gap = means_.at(trial, segment) - mean;
    const double share = counts_[segment] / (count + counts_[segment]);
    spread += spreads_.at(trial, segment) + gap * gap * count * share;
    mean += gap * share;
    count += counts_[segment];
  }
  if (std::sqrt(spread / count) <= rounding_spread(mean)) return 0;
  return mean * std::abs(mean) * (count - 1) / spread;
}

SharpeScorer::SharpeScorer(const SegmentSums& sums)
    : sums_(sums),
      partial_(sums.digit_sums_.n_rows, sums.digits_, arma::fill::zeros),
      padded_(sums.means_.n_rows),
      scores_(padded_.memptr(), sums.trials_, false, true) {}

void SharpeScorer::add_leading_digits(const SegmentSet& set) {
  auto digit = static_cast<arma::uword>(
      std::mismatch(set.begin(), set.end(), previous_.begin()).first - set.begin());
  previous_ = set;
  for (const arma::uword rows = partial_.n_rows; digit + 1 < sums_.digits_; ++digit) {
    const double* before = partial_.colptr(digit);
    const double* added = sums_.digit_sums_.colptr(digit * kDigitValues + set[digit]);
    double* after = partial_.colptr(digit + 1);
    for (arma::uword i = 0; i < rows; i += 2) store(after + i, load(before + i) + load(added + i));
  }
}

const arma::vec& SharpeScorer::operator()(const SegmentSet& set) {
  add_leading_digits(set);
  double count = 0;
  for (arma::uword digit = 0; digit < sums_.digits_; ++digit) {
    count += sums_.digit_counts_[digit * kDigitValues + set[digit]];
  }
  if (count < 2) throw std::domain_error("a sample has fewer than two rows");
  const arma::uword last = sums_.digits_ - 1;
  const arma::uword trials = padded_.n_elem;
  const double* leading = partial_.colptr(last);
  const double* trailing = sums_.digit_sums_.colptr(last * kDigitValues + set[last]);
  const double* centres = sums_.centres_.memptr();
  const double* floors = sums_.floors_.memptr();
  double* scores = padded_.memptr();
  const Lanes share = both(1 / count);
  const Lanes freedom = both(count - 1);
  for (arma::uword i = 0; i < trials; i += 2) {
    const Lanes sum = load(leading + i) + load(trailing + i);
    const Lanes offset = sum * share;
    const Lanes spread = load(leading + trials + i) + load(trailing + trials + i) - sum * offset;
    const Lanes mean = load(centres + i) + offset;
    store(scores + i, mean * greater(mean, -mean) * freedom / spread);
    const Lanes margin = spread - load(floors + i);
    if (least(margin) > 0) continue;
    for (arma::uword lane = 0; lane < 2; ++lane) {
      if (spread[lane] <= floors[i + lane]) scores[i + lane] = sums_.careful_score(i + lane, set);
    }
  }
  return scores_;
}

}  // namespace purgefold
