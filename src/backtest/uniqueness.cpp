#include "uniqueness.h"

namespace purgefold {

arma::vec average_uniqueness(const arma::Col<int>& own, const arma::Col<int>& reach) {
  if (own.is_empty()) return {};
  const int first = own.min();
  // First the change in the count at each bar, then the sum of 1 / count over earlier bars.
  arma::vec by_bar(static_cast<arma::uword>(reach.max() - first) + 2, arma::fill::zeros);
  for (arma::uword i = 0; i < own.n_elem; ++i) {
    by_bar[own[i] - first] += 1;
    by_bar[reach[i] - first + 1] -= 1;
  }
  double covering = 0;
  double sum = 0;
  for (double& value : by_bar) {
    covering += value;
    value = sum;
    if (covering > 0) sum += 1 / covering;
  }
  arma::vec uniqueness(own.n_elem, arma::fill::none);
  for (arma::uword i = 0; i < own.n_elem; ++i) {
    uniqueness[i] =
        (by_bar[reach[i] - first + 1] - by_bar[own[i] - first]) / (reach[i] - own[i] + 1);
  }
  return uniqueness;
}

}  // namespace purgefold
