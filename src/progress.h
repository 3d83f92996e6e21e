#ifndef PURGEFOLD_PROGRESS_H
#define PURGEFOLD_PROGRESS_H

#include <Rcpp.h>

#include <chrono>

namespace purgefold {

// A few times a second, lets the user interrupt and calls R's `report(steps done)`.
class Progress {
 public:
  explicit Progress(SEXP report) : report_(report) {}

  void operator()(R_xlen_t done) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(100)) return;
    last_ = now;
    Rcpp::checkUserInterrupt();
    report_(static_cast<double>(done));
  }

 private:
  Rcpp::Function report_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace purgefold

#endif
