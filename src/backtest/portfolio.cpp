#include "portfolio.h"

#include <numeric>

#include "rounding.h"

namespace purgefold {

namespace {

// A series with fewer rows cannot show its own usual step.
constexpr arma::uword kRowsToShowStep = 8;

// Clock changes and months vary a step by less than this, and a missed bar doubles it.
constexpr double kStepSlack = 1.5;

// The first row after `row` with another code, before `end`.
arma::uword run_end(const Codes& codes, arma::uword row, arma::uword end) {
  const int code = codes[row];
  while (row < end && codes[row] == code) ++row;
  return row;
}

}  // namespace

arma::vec equal_weight_returns(const Codes& series, const Codes& bars, const Codes& periods,
                               const arma::vec& returns, bool compound) {
  arma::vec sums(periods.back() + 1, arma::fill::zeros);
  arma::vec counts(sums.n_elem, arma::fill::zeros);
  for (arma::uword row = 0; row < returns.n_elem;) {
    const arma::uword end = run_end(series, row, returns.n_elem);
    while (row < end) {
      const int period = periods[bars[row]];
      double gain = 0;
      while (row < end && periods[bars[row]] == period) {
        const arma::uword next = run_end(bars, row, end);
        const double mean = std::accumulate(returns.begin() + row, returns.begin() + next, 0.0) /
                            static_cast<double>(next - row);
        gain += compound ? std::max(1 + gain, 0.0) * mean : mean;
        row = next;
      }
      sums[period] += gain;
      ++counts[period];
    }
  }
  return sums / counts;
}

arma::vec period_sums(const Codes& bars, const Codes& periods, const arma::vec& values) {
  arma::vec sums(periods.back() + 1, arma::fill::zeros);
  for (arma::uword row = 0; row < values.n_elem; ++row) sums[periods[bars[row]]] += values[row];
  return sums;
}

arma::vec weight_changes(const Codes& series, const arma::vec& weights) {
  arma::vec changes = weights;
  for (arma::uword row = 1; row < weights.n_elem; ++row) {
    if (series[row] == series[row - 1]) changes[row] -= weights[row - 1];
  }
  return arma::abs(changes);
}

Clashes count_clashes(const Codes& series, const Codes& bars, const arma::vec& times) {
  // From each row to the next of its series.
  arma::vec steps(bars.n_elem, arma::fill::value(arma::datum::inf));
  arma::uvec left(times.n_elem, arma::fill::zeros);
  arma::uvec resumed(times.n_elem, arma::fill::zeros);
  arma::uvec linked(times.n_elem, arma::fill::zeros);
  for (arma::uword row = 0; row + 1 < bars.n_elem; ++row) {
    if (series[row] != series[row + 1]) continue;
    steps[row] = times[bars[row + 1]] - times[bars[row]];
    left[bars[row]] = 1;
    resumed[bars[row + 1] - 1] = 1;
    if (bars[row + 1] == bars[row] + 1) linked[bars[row]] = 1;
  }
  Clashes found;
  found.handovers = static_cast<int>(arma::accu(left % resumed % (1 - linked)));
  const double shortest = steps.min();
  for (arma::uword row = 0; row < bars.n_elem; ++row) {
    const arma::uword last = run_end(series, row, bars.n_elem) - 1;
    const double usual =
        last - row + 1 < kRowsToShowStep ? shortest : steps.subvec(row, last).min();
    for (; row < last; ++row) {
      if (bars[row + 1] > bars[row] + 1 && steps[row] < kStepSlack * usual) ++found.skips;
    }
  }
  return found;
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
