#include "returns.h"

namespace purgefold {

Moments moments(const arma::vec& returns) {
  const double mean = arma::mean(returns);
  // Rounding can give a constant series a tiny variance, so its range decides.
  if (returns.min() == returns.max()) {
    return {mean, arma::datum::nan, arma::datum::nan, arma::datum::nan};
  }
  const auto count = static_cast<double>(returns.n_elem);
  const double m2 = arma::accu(arma::square(returns - mean)) / count;
  const double m3 = arma::accu(arma::square(returns - mean) % (returns - mean)) / count;
  const double m4 = arma::accu(arma::square(arma::square(returns - mean))) / count;
  return {mean, mean / std::sqrt(m2 * count / (count - 1)), m3 / std::pow(m2, 1.5), m4 / (m2 * m2)};
}

// The squared length of a sum of unit vectors is the sum of all their correlations, so no matrix
// of them is needed.
double mean_correlation(const arma::mat& returns) {
  arma::vec sum(returns.n_rows, arma::fill::zeros);
  for (arma::uword j = 0; j < returns.n_cols; ++j) {
    const arma::vec series = returns.unsafe_col(j);
    const double mean = arma::mean(series);
    sum += (series - mean) / std::sqrt(arma::accu(arma::square(series - mean)));
  }
  const auto count = static_cast<double>(returns.n_cols);
  return (arma::accu(arma::square(sum)) - count) / (count * (count - 1));
}

}  // namespace purgefold
