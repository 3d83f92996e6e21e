#include "returns.h"

#include "rounding.h"

namespace purgefold {

Moments moments(const arma::vec& returns) {
  const auto count = static_cast<double>(returns.n_elem);
  // Summing about the first value keeps the mean of a long constant series exact.
  const double centre = returns[0] + arma::accu(returns - returns[0]) / count;
  double m2 = 0;
  double m3 = 0;
  double m4 = 0;
  for (const double value : returns) {
    const double square = (value - centre) * (value - centre);
    m2 += square;
    m3 += square * (value - centre);
    m4 += square * square;
  }
  m2 /= count;
  m3 /= count;
  m4 /= count;
  const double spread = std::sqrt(m2);
  const double mean = std::abs(centre) <= kReturnRounding * spread ? 0 : centre;
  if (spread <= rounding_spread(mean)) {
    return {mean, 0, arma::datum::nan, arma::datum::nan, arma::datum::nan};
  }
  return {mean, spread, mean / std::sqrt(m2 * count / (count - 1)), m3 / (m2 * spread),
          m4 / (m2 * m2)};
}

LongRun sharpe_long_run(const arma::vec& returns) {
  const Moments found = moments(returns);
  if (std::isnan(found.sharpe)) return {arma::datum::nan, arma::datum::nan};
  // Each period's influence on the ratio. Its plain variance is the one in the papers.
  arma::vec influence = returns;
  influence.transform([&found, scale = 1 / found.spread](double value) {
    const double z = (value - found.mean) * scale;
    return z - found.sharpe / 2 * (z * z - 1);
  });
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
  // Wealth carries the rounding of every step, which is neither a gain nor a drawdown.
  const double rounding = kReturnRounding * std::sqrt(static_cast<double>(returns.n_elem));
  if (result.max_drawdown <= rounding) result.max_drawdown = 0;
  if (std::abs(result.total) <= rounding) result.total = 0;
  return result;
}

}  // namespace purgefold
