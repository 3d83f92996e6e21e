#include "ledger.h"

#include <algorithm>

#include "rounding.h"

namespace purgefold {

namespace {

// The capital is kept within this factor of 1. A long run of costs would otherwise take it below
// the smallest double, and the running sums would drown in the rounding of richer days.
constexpr double kWidestScale = 256;

double without_rounding(double share) { return share < kTiedShare ? 0 : share; }

}  // namespace

void Ledger::note_exposure() {
  const double half = capital_ > 0 ? 0.5 / capital_ : 0;
  long_ = without_rounding((exposed_ + invested_) * half);
  short_ = without_rounding((exposed_ - invested_) * half);
  statement_.peak_exposure = std::max(statement_.peak_exposure, long_ + short_);
}

void Ledger::settle(Row period) {
  Statement& lines = statement_;
  if (lines.net.empty() || period != period_) {
    for (auto* column : {&lines.net, &lines.gross, &lines.turnover, &lines.longs, &lines.shorts}) {
      column->push_back(0);
    }
    period_ = period;
    bars_in_period_ = 0;
  }
  const auto share = [this](double amount) { return capital_ > 0 ? amount / capital_ : 0; };
  const auto add_return = [this](double& total, double change) {
    total += compounds_ ? (1 + total) * std::max(change, -1.0) : change;
    if (!is_known_) total = NAN;
  };
  const double net = share(gained_ - paid_);
  add_return(lines.net.back(), net);
  add_return(lines.gross.back(), share(gained_));
  lines.turnover.back() += without_rounding(share(traded_));
  ++bars_in_period_;
  lines.longs.back() += (long_ - lines.longs.back()) / bars_in_period_;
  lines.shorts.back() += (short_ - lines.shorts.back()) / bars_in_period_;
  traded_ = paid_ = gained_ = 0;
  is_known_ = true;
  if (compounds_ && capital_ > 0) {
    capital_ *= std::max(1 + net, 0.0);
    if (capital_ > kWidestScale || capital_ < 1 / kWidestScale) rescale();
  }
}

// Powers of two change no digit. After ruin this empties the portfolio.
void Ledger::rescale() {
  const bool is_solvent = capital_ > 0 && std::isfinite(capital_);
  const int shift = is_solvent ? -std::ilogb(capital_) : 0;
  capital_ = is_solvent ? std::ldexp(capital_, shift) : 0;
  exponent_ += shift;
  invested_ = exposed_ = 0;
  for (Holding& holding : holdings_) {
    double& value = holding.value;
    value = is_solvent ? std::ldexp(value, shift) : 0;
    invested_ += value;
    exposed_ += std::abs(value);
  }
}

}  // namespace purgefold
