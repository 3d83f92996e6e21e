#include "portfolio.h"

namespace purgefold {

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

}  // namespace purgefold
