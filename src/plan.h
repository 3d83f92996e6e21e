#ifndef PURGEFOLD_PLAN_H
#define PURGEFOLD_PLAN_H

#include "convert.h"
#include "engine/schemes.h"

namespace purgefold {

enum class Side : std::uint8_t { kTrain, kTest };

// R's plan, from which any fold can be derived. Folds count from 0.
class Plan {
 public:
  explicit Plan(SEXP plan);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  Row size() const { return size_; }
  const Timeline& timeline() const { return timeline_; }
  const Ordering& ordering() const { return ordering_; }
  Pipeline& pipeline() { return pipeline_; }

  Draft draft(Row fold) const;
  Rows rows(Row fold, Side side);

 private:
  enum class Kind : std::uint8_t { kBlocks, kCells, kWindows, kListed };

  static Kind kind_of(SEXP scheme);
  Run window(Row fold) const;
  Draft whole_draft(Row fold) const;

  Timeline timeline_;
  Ordering ordering_;
  Pipeline pipeline_;
  Kind kind_;
  Row size_ = 0;
  RunTable<View<Row>> table_;
  View<Row> entries_;
  View<Row> test_begins_;
  View<Row> test_ends_;
  View<Row> train_begins_;
  SEXP drafts_ = R_NilValue;
  RunSet within_;
};

}  // namespace purgefold

#endif
