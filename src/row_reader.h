#ifndef PURGEFOLD_ROW_READER_H
#define PURGEFOLD_ROW_READER_H

#include <memory>

#include "index_vector.h"

namespace purgefold {

// Reads R's vectors of row numbers as rows of one timeline. Our own vectors are not expanded.
class RowReader {
 public:
  explicit RowReader(SEXP timeline)
      : list_(timeline),
        timeline_(as_timeline(timeline)),
        ordering_(as_ordering(field(timeline, "labels"))) {}

  const Timeline& timeline() const { return timeline_; }
  const Ordering& ordering() const { return ordering_; }

  Rows read(SEXP numbers) {
    std::vector<Row> buffer;
    const std::optional<Derivation> derivation = find_derivation(numbers);
    if (!derivation) return ordering_.read(row_numbers(numbers, buffer));
    open(derivation->plan);
    if (shares_limits_) return source_->rows(derivation->fold, derivation->side);
    Rows rows = resolve(source_->timeline(), source_->rows(derivation->fold, derivation->side));
    if (shares_order_) return rows;
    buffer.resize(plain_size(rows));
    source_->ordering().write(rows, buffer.data(), buffer.size());
    return ordering_.read(View<Row>(buffer));
  }

  Rows read_plain(SEXP numbers) { return resolve(timeline_, read(numbers)); }

 private:
  static bool share(SEXP a, SEXP b, const char* name) {
    // Bit for bit, since a negative 64-bit integer looks like a NaN.
    constexpr int kAsBits = 3;
    return R_compute_identical(field(a, name), field(b, name), kAsBits) == TRUE;
  }

  void open(SEXP plan) {
    if (plan == source_list_) return;
    source_ = std::make_unique<Plan>(plan);
    source_list_ = plan;
    SEXP other = field(plan, "timeline");
    // A run's deadline means the same only under the same labels and purge.
    shares_limits_ = share(other, list_, "labels") &&
                     share(field(other, "margins"), field(list_, "margins"), "purge");
    shares_order_ = source_->timeline().size() <= timeline_.size() &&
                    share(field(other, "labels"), field(list_, "labels"), "order");
  }

  SEXP list_;
  Timeline timeline_;
  Ordering ordering_;
  SEXP source_list_ = R_NilValue;
  std::unique_ptr<Plan> source_;
  bool shares_limits_ = false;
  bool shares_order_ = false;
};

}  // namespace purgefold

#endif
