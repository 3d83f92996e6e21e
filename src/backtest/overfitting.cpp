#include "overfitting.h"

#include "../engine/combinations.h"
#include "../engine/lanes.h"

namespace purgefold {
namespace {

void include(Block& half, const Block& block) {
  for (std::size_t digit = 0; digit < kMostDigits; ++digit) {
    half.cells[digit] |= block.cells[digit];
    half.excluded[digit] |= block.excluded[digit];
  }
}

CellSet in_sample_against(const Block& half, const Block& other) {
  CellSet kept = half.cells;
  for (std::size_t digit = 0; digit < kMostDigits; ++digit) kept[digit] &= ~other.excluded[digit];
  return kept;
}

arma::uword first_best(const arma::vec& scores) {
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
  return std::find(values, values + count - 1, best) - values;
}

Selection select(const arma::vec& inside, const arma::vec& outside) {
  const arma::uword best = first_best(inside);
  const arma::uword count = outside.n_elem;
  const double* values = outside.memptr();
  const double own = values[best];
  // The mean rank is the middle, moved by half the balance.
  LaneCounts balance{};
  for (arma::uword i = 0; i + 2 <= count; i += 2) {
    balance += (load(values + i) > both(own)) - (load(values + i) < both(own));
  }
  auto below_less_above = static_cast<double>(balance[0] + balance[1]);
  if (count % 2 == 1 && values[count - 1] != own)
    below_less_above += values[count - 1] < own ? 1 : -1;
  return {best, inside[best], own, (static_cast<double>(count) + 1 + below_less_above) / 2};
}

}  // namespace

void cross_validate(const std::vector<Block>& blocks, std::size_t splits,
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
    const std::array<const arma::vec*, 2> scores{&whole[0](halves[0].cells),
                                                 &whole[1](halves[1].cells)};
    for (std::size_t side = 0; side < 2; ++side) {
      const CellSet inside = in_sample_against(halves[side], halves[1 - side]);
      found(side == 0 ? split : splits - 1 - split,
            select(inside == halves[side].cells ? *scores[side] : purged[side](inside),
                   *scores[1 - side]));
    }
  }
}

}  // namespace purgefold
