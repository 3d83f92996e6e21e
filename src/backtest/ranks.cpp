#include "ranks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace purgefold {
namespace {

struct Ranked {
  double value;
  arma::uword row;
};

// Sorts one group, and writes its standard ranks into `ranks`.
void rank_group(Ranked* first, Ranked* last, arma::vec& ranks) {
  std::sort(first, last, [](const Ranked& a, const Ranked& b) { return a.value < b.value; });
  double squares = 0;
  for (Ranked *tie = first, *end = first; tie != last; tie = end) {
    end = std::find_if(tie + 1, last, [tie](const Ranked& x) { return x.value != tie->value; });
    const auto centred = static_cast<double>((tie - first) - (last - end));
    squares += centred * centred * static_cast<double>(end - tie);
    std::for_each(tie, end, [centred](Ranked& x) { x.value = centred; });
  }
  const double scale = squares > 0 ? 1 / std::sqrt(squares) : 0;
  std::for_each(first, last, [&](const Ranked& x) { ranks[x.row] = x.value * scale; });
}

}  // namespace

arma::vec placements(const arma::vec& scores, const arma::Col<int>& is_event,
                     const arma::vec& weights) {
  const arma::uvec order = arma::sort_index(scores);
  std::array<double, 2> total{};
  for (arma::uword row = 0; row < scores.n_elem; ++row) total.at(is_event[row]) += weights[row];
  arma::vec placed(scores.n_elem, arma::fill::none);
  std::array<double, 2> below{};
  for (arma::uword first = 0, end = 0; first < order.n_elem; first = end) {
    std::array<double, 2> tied{};
    for (; end < order.n_elem && scores[order[end]] == scores[order[first]]; ++end) {
      tied[is_event[order[end]]] += weights[order[end]];
    }
    const std::array<double, 2> place{1 - (below[1] + tied[1] / 2) / total[1],
                                      (below[0] + tied[0] / 2) / total[0]};
    for (arma::uword i = first; i < end; ++i) placed[order[i]] = place[is_event[order[i]]];
    below = {below[0] + tied[0], below[1] + tied[1]};
  }
  return placed;
}

arma::vec standard_ranks(const arma::vec& values, const arma::Col<int>& groups) {
  // A counting sort brings each group together. It leaves `ends[g]` at the end of group g.
  std::vector<arma::uword> ends(groups.max() + 2);
  for (const int group : groups) ++ends.at(group + 1);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Ranked> ranked(values.n_elem);
  for (arma::uword row = 0; row < values.n_elem; ++row) {
    ranked[ends[groups(row)]++] = {values[row], row};
  }
  arma::vec ranks(values.n_elem, arma::fill::zeros);
  for (std::size_t group = 1; group < ends.size(); ++group) {
    rank_group(ranked.data() + ends[group - 1], ranked.data() + ends[group], ranks);
  }
  return ranks;
}

}  // namespace purgefold
