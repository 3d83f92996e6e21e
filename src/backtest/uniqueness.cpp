#include "uniqueness.h"

namespace purgefold {

arma::vec average_uniqueness(const arma::Col<int>& from, const arma::Col<int>& to,
                             const arma::vec& points) {
  if (from.is_empty()) return {};
  const int first = from.min();
  const int last = to.max();
  if (first < 0 || static_cast<arma::uword>(last) >= points.n_elem || arma::any(from > to)) {
    throw std::invalid_argument("their labels are out of range");
  }
  const auto size = static_cast<arma::uword>(last - first) + 1;
  arma::Col<int> covering(size, arma::fill::zeros);
  arma::Col<int> instants(size, arma::fill::zeros);
  for (arma::uword i = 0; i < from.n_elem; ++i) {
    ++covering[from[i] - first];
    --covering[to[i] - first];
    if (from[i] == to[i]) ++instants[from[i] - first];
  }
  covering = arma::cumsum(covering);
  // The integral starts again after each gap, so that short labels keep their digits.
  arma::vec integral(size, arma::fill::zeros);
  for (arma::uword k = 0; k + 1 < size; ++k) {
    if (covering[k] == 0) continue;
    integral[k + 1] = integral[k] + (points[first + k + 1] - points[first + k]) / covering[k];
  }
  arma::vec uniqueness(from.n_elem, arma::fill::none);
  for (arma::uword i = 0; i < from.n_elem; ++i) {
    const int begin = from[i] - first;
    const int end = to[i] - first;
    uniqueness[i] = begin == end
                        ? 1.0 / (covering[begin] + instants[begin])
                        : (integral[end] - integral[begin]) / (points[to[i]] - points[from[i]]);
  }
  return arma::clamp(uniqueness, 1.0 / from.n_elem, 1);
}

}  // namespace purgefold
