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

arma::vec cumulative_returns(const arma::vec& returns, bool compound) {
  if (!compound) return arma::cumsum(returns);
  return arma::cumprod(arma::clamp(returns + 1, 0, arma::datum::inf)) - 1;
}

Growth growth(const arma::vec& returns, bool compound) {
  Growth result;
  double peak = 0;
  for (const double gain : cumulative_returns(returns, compound)) {
    peak = std::max(peak, gain);
    result.max_drawdown = std::max(result.max_drawdown, (peak - gain) / (compound ? 1 + peak : 1));
    result.total = gain;
  }
  return result;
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
