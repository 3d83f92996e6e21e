#include "overfitting.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "../engine/combinations.h"
#include "../engine/lanes.h"
#include "rounding.h"

namespace purgefold {
namespace {

void include(Block& half, const Block& block) {
  for (std::size_t digit = 0; digit < kMostDigits; ++digit) {
    half.segments[digit] |= block.segments[digit];
    half.excluded[digit] |= block.excluded[digit];
  }
}

SegmentSet in_sample_against(const Block& half, const Block& other) {
  SegmentSet kept = half.segments;
  for (std::size_t digit = 0; digit < kMostDigits; ++digit) kept[digit] &= ~other.excluded[digit];
  return kept;
}

// How far from `score` another is still tied with it.
double margin(double score, double zero) {
  return std::isinf(score) ? 0 : zero + kTiedShare * std::abs(score);
}

arma::uword first_best(const arma::vec& scores, double zero) {
  const double* values = scores.memptr();
  const arma::uword count = scores.n_elem;
  Lanes top = both(values[count - 1]);
  Lanes other_top = top;
  arma::uword i = 0;
  for (; i + 4 <= count; i += 4) {
    top = greater(top, load(values + i));
    other_top = greater(other_top, load(values + i + 2));
  }
  double best = greatest(greater(top, other_top));
  for (; i < count; ++i) best = std::max(best, values[i]);
  const double tied = best - margin(best, zero);
  return std::find_if(values, values + count - 1, [tied](double value) { return value >= tied; }) -
         values;
}

Selection select(const arma::vec& inside, const arma::vec& outside, double zero) {
  const arma::uword best = first_best(inside, zero);
  const arma::uword count = outside.n_elem;
  const double* values = outside.memptr();
  const double own = values[best];
  const double low = own - margin(own, zero);
  const double high = own + margin(own, zero);
  // The mean rank is the middle, moved by half the balance.
  LaneCounts balance{};
  for (arma::uword i = 0; i + 2 <= count; i += 2) {
    balance += (load(values + i) > both(high)) - (load(values + i) < both(low));
  }
  auto below_less_above = static_cast<double>(balance[0] + balance[1]);
  if (count % 2 == 1 && values[count - 1] < low) ++below_less_above;
  if (count % 2 == 1 && values[count - 1] > high) --below_less_above;
  const auto settled = [zero](double score) { return std::abs(score) <= zero ? 0 : score; };
  return {best, settled(inside[best]), settled(own),
          (static_cast<double>(count) + 1 + below_less_above) / 2};
}

}  // namespace

void cross_validate(const std::vector<Block>& blocks, std::size_t splits, double zero,
                    const std::function<Scorer()>& new_scorer,
                    const std::function<void(std::size_t, const Selection&)>& found) {
  const auto count = static_cast<Row>(blocks.size());
  std::array<Scorer, 2> whole{new_scorer(), new_scorer()};
  std::array<Scorer, 2> purged{new_scorer(), new_scorer()};
  Combination chosen(count, count / 2);
  // A split's other half is the in-sample half of the split as far from the end.
  for (std::size_t split = 0; split < splits / 2; ++split, chosen.advance()) {
    std::array<Block, 2> halves;
    auto member = chosen.members().begin();
    for (Row block = 0; block < count; ++block) {
      const bool is_chosen = member != chosen.members().end() && *member == block;
      include(halves[is_chosen ? 0 : 1], blocks[block]);
      if (is_chosen) ++member;
    }
    const std::array<const arma::vec*, 2> scores{&whole[0](halves[0].segments),
                                                 &whole[1](halves[1].segments)};
    for (std::size_t side = 0; side < 2; ++side) {
      const SegmentSet inside = in_sample_against(halves[side], halves[1 - side]);
      found(side == 0 ? split : splits - 1 - split,
            select(inside == halves[side].segments ? *scores[side] : purged[side](inside),
                   *scores[1 - side], zero));
    }
  }
}

}  // namespace purgefold
