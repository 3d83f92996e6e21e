#include "auc.h"

namespace purgefold {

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

}  // namespace purgefold
