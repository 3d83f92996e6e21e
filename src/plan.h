#ifndef PURGEFOLD_PLAN_H
#define PURGEFOLD_PLAN_H

#include <memory>

#include "convert.h"
#include "engine/schemes.h"

namespace purgefold {

class Plan;

// Reads R's vectors of row numbers as rows of one timeline. Our own vectors are not expanded.
class RowReader {
 public:
  explicit RowReader(SEXP timeline);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader();

  const Timeline& timeline() const { return timeline_; }
  const Ordering& ordering() const { return ordering_; }

  Rows read(SEXP numbers);
  Rows read_plain(SEXP numbers) { return resolve(timeline_, read(numbers)); }

 private:
  void open(SEXP plan);
  Rows read_values(SEXP numbers);

  SEXP labels_;
  Timeline timeline_;
  Ordering ordering_;
  SEXP source_list_ = R_NilValue;
  std::unique_ptr<Plan> source_;
  bool shares_labels_ = false;
  bool shares_order_ = false;
};

enum class Side : std::uint8_t { kTrain, kTest };

// R's `list(timeline, scheme)`, from which any fold can be derived. Folds count from 0.
class Plan {
 public:
  explicit Plan(SEXP plan);

  Row size() const { return size_; }
  RowReader& reader() { return reader_; }
  const Timeline& timeline() const { return reader_.timeline(); }
  Pipeline& pipeline() { return pipeline_; }

  Draft draft(Row fold);
  Rows rows(Row fold, Side side);

 private:
  enum class Kind : std::uint8_t { kBlocks, kCells, kWindows, kListed };

  Run window(Row fold) const;

  RowReader reader_;
  Pipeline pipeline_;
  Kind kind_ = Kind::kBlocks;
  Row size_ = 0;
  RunTable<View<Row>> table_;
  View<Row> entries_;
  View<Row> test_begins_;
  View<Row> test_ends_;
  View<Row> train_begins_;
  SEXP candidates_ = R_NilValue;
  SEXP tests_ = R_NilValue;
};

// Checks that `list` has an element `i`.
SEXP element(SEXP list, R_xlen_t i);

}  // namespace purgefold

#endif
