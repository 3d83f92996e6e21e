#include "plan.h"

#include <string_view>

namespace purgefold {
namespace {

Row at(View<Row> values, Row i) {
  require(i >= 0 && static_cast<std::size_t>(i) < values.size(), "no such fold");
  return values[i];
}

}  // namespace

Plan::Plan(SEXP plan)
    : timeline_(as_timeline(field(plan, "timeline"))),
      ordering_(as_ordering(field(field(plan, "timeline"), "labels"))),
      pipeline_(timeline_, integers(field(plan, "codes"))),
      kind_(kind_of(field(plan, "scheme"))) {
  SEXP scheme = field(plan, "scheme");
  size_ = at(integers(field(scheme, "size")), 0);
  table_ = {integers(field(scheme, "offsets")), integers(field(scheme, "begins")),
            integers(field(scheme, "ends"))};
  entries_ = integers(field(scheme, "entries"));
  test_begins_ = integers(field(scheme, "test_begins"));
  test_ends_ = integers(field(scheme, "test_ends"));
  train_begins_ = integers(field(scheme, "train_begins"));
  drafts_ = field(scheme, "drafts");
  const View<Row> within = integers(field(scheme, "within"));
  if (!within.empty()) within_ = unpack_draft(within, timeline_.size()).candidates.runs;
}

Plan::Kind Plan::kind_of(SEXP scheme) {
  SEXP name = field(scheme, "kind");
  require(TYPEOF(name) == STRSXP && Rf_xlength(name) == 1, "the scheme is missing");
  const std::string_view kind = CHAR(STRING_ELT(name, 0));
  if (kind == "blocks") return Kind::kBlocks;
  if (kind == "cells") return Kind::kCells;
  if (kind == "windows") return Kind::kWindows;
  require(kind == "listed", "the scheme is not known");
  return Kind::kListed;
}

Run Plan::window(Row fold) const {
  const Run run{at(test_begins_, fold), at(test_ends_, fold)};
  require(0 <= run.begin && run.begin <= run.end && run.end <= timeline().size(),
          "a test window is out of range");
  return run;
}

Draft Plan::draft(Row fold) const {
  Draft draft = whole_draft(fold);
  if (within_.empty()) return draft;
  draft.candidates = keep_within(timeline_, draft.candidates, within_);
  draft.test = keep_within(timeline_, draft.test, within_);
  return draft;
}

Draft Plan::whole_draft(Row fold) const {
  const Row rows = timeline().size();
  if (kind_ == Kind::kBlocks) return block_draft(table_entry(table_, fold, rows), rows);
  if (kind_ == Kind::kWindows) return window_draft(window(fold), at(train_begins_, fold));
  if (kind_ == Kind::kCells) {
    return cell_draft(table_entry(table_, at(entries_, fold), rows), window(fold), rows);
  }
  return unpack_draft(integers(element(drafts_, fold)), rows);
}

Rows Plan::rows(Row fold, Side side) {
  return side == Side::kTrain ? pipeline_.train(draft(fold)) : draft(fold).test;
}

}  // namespace purgefold
