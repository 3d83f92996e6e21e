#ifndef PURGEFOLD_BACKTEST_PORTFOLIO_H
#define PURGEFOLD_BACKTEST_PORTFOLIO_H

#include <RcppArmadillo.h>

namespace purgefold {

struct Growth {
  double total = 0;
  double max_drawdown = 0;
};

// Wealth after each return, less the starting wealth. Compounded wealth that reaches 0 stays there.
arma::vec cumulative_returns(const arma::vec& returns, bool compound);

Growth growth(const arma::vec& returns, bool compound);

}  // namespace purgefold

#endif
