#ifndef PURGEFOLD_BACKTEST_ROUNDING_H
#define PURGEFOLD_BACKTEST_ROUNDING_H

#include <cmath>
#include <limits>

namespace purgefold {

// A return is a ratio of prices less one, so its error is that of a number near 1, however small
// the return itself.
constexpr double kReturnRounding = 16 * std::numeric_limits<double>::epsilon();

// Results of long sums that agree to this share of their size are tied.
constexpr double kTiedShare = 1e-10;

// The standard deviation up to which returns with this mean count as constant.
inline double rounding_spread(double mean) { return kReturnRounding + 1e-12 * std::abs(mean); }

}  // namespace purgefold

#endif
