#include "returns.h"

#include "rounding.h"

namespace purgefold {

Moments moments(const arma::vec& returns) {
  const auto count = static_cast<double>(returns.n_elem);
  // Summing about the first value keeps the mean of a long constant series exact.
  const double centre = returns[0] + arma::accu(returns - returns[0]) / count;
  const double m2 = arma::accu(arma::square(returns - centre)) / count;
  const double spread = std::sqrt(m2);
  const double mean = std::abs(centre) <= kReturnRounding * spread ? 0 : centre;
  if (spread <= rounding_spread(mean)) {
    return {mean, 0, arma::datum::nan, arma::datum::nan, arma::datum::nan};
  }
  const double m3 = arma::accu(arma::square(returns - mean) % (returns - mean)) / count;
  const double m4 = arma::accu(arma::square(arma::square(returns - mean))) / count;
  return {mean, spread, mean / std::sqrt(m2 * count / (count - 1)), m3 / (m2 * spread),
          m4 / (m2 * m2)};
}

LongRun sharpe_long_run(const arma::vec& returns) {
  const Moments found = moments(returns);
  if (std::isnan(found.sharpe)) return {arma::datum::nan, arma::datum::nan};
  // Each period's influence on the ratio. Its plain variance is the one in the papers.
  arma::vec influence = (returns - found.mean) / found.spread;
  influence -= found.sharpe / 2 * (arma::square(influence) - 1);
  return long_run(influence);
}

double autocorrelation(const arma::vec& returns) {
  const arma::uword pairs = returns.n_elem - 1;
  const double mean = arma::mean(returns);
  const double squares = arma::accu(arma::square(returns - mean));
  if (std::sqrt(squares / returns.n_elem) <= rounding_spread(mean)) return arma::datum::nan;
  return arma::accu((returns.head(pairs) - mean) % (returns.tail(pairs) - mean)) / squares;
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
