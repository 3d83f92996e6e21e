#include "plan.h"

#include <string_view>

#include "index_vector.h"

namespace purgefold {
namespace {

bool are_identical(SEXP a, SEXP b) { return R_compute_identical(a, b, 0) == TRUE; }

Row at(View<Row> values, Row i) {
  require(i >= 0 && static_cast<std::size_t>(i) < values.size(), "no such fold");
  return values[i];
}

}  // namespace

SEXP element(SEXP list, R_xlen_t i) {
  require(TYPEOF(list) == VECSXP && i >= 0 && i < Rf_xlength(list), "no such fold");
  return VECTOR_ELT(list, i);
}

RowReader::RowReader(SEXP timeline)
    : labels_(field(timeline, "labels")),
      timeline_(as_timeline(timeline)),
      ordering_(as_ordering(timeline)) {}

RowReader::~RowReader() = default;

void RowReader::open(SEXP plan) {
  if (plan == source_list_) return;
  source_ = std::make_unique<Plan>(plan);
  source_list_ = plan;
  SEXP labels = source_->reader().labels_;
  shares_labels_ = are_identical(labels, labels_);
  shares_order_ = source_->timeline().size() <= timeline_.size() &&
                  are_identical(field(labels, "order"), field(labels_, "order"));
}

Rows RowReader::read(SEXP numbers) {
  const std::optional<Derivation> derivation = find_derivation(numbers);
  if (!derivation) return read_values(numbers);
  open(derivation->plan);
  if (shares_labels_) return source_->rows(derivation->fold, derivation->side);
  Rows rows = resolve(source_->timeline(), source_->rows(derivation->fold, derivation->side));
  if (shares_order_) return rows;
  std::vector<Row> values(plain_size(rows));
  source_->reader().ordering().write(rows, values.data(), values.size());
  return ordering_.read(View<Row>(values));
}

Rows RowReader::read_values(SEXP numbers) {
  std::vector<Row> buffer;
  return ordering_.read(row_numbers(numbers, buffer));
}

Plan::Plan(SEXP plan) : reader_(field(plan, "timeline")), pipeline_(reader_.timeline()) {
  SEXP scheme = field(plan, "scheme");
  SEXP name = field(scheme, "kind");
  require(TYPEOF(name) == STRSXP && Rf_xlength(name) == 1, "the scheme is missing");
  const std::string_view kind = CHAR(STRING_ELT(name, 0));
  if (kind == "cells") kind_ = Kind::kCells;
  if (kind == "windows") kind_ = Kind::kWindows;
  if (kind == "listed") kind_ = Kind::kListed;
  size_ = at(integers(field(scheme, "size")), 0);
  table_ = {integers(field(scheme, "offsets")), integers(field(scheme, "begins")),
            integers(field(scheme, "ends"))};
  entries_ = integers(field(scheme, "entries"));
  test_begins_ = integers(field(scheme, "test_begins"));
  test_ends_ = integers(field(scheme, "test_ends"));
  train_begins_ = integers(field(scheme, "train_begins"));
  candidates_ = field(scheme, "candidates");
  tests_ = field(scheme, "tests");
}

Run Plan::window(Row fold) const {
  const Run run{at(test_begins_, fold), at(test_ends_, fold)};
  require(0 <= run.begin && run.begin <= run.end && run.end <= timeline().size(),
          "a test window is out of range");
  return run;
}

Draft Plan::draft(Row fold) {
  const Row rows = timeline().size();
  if (kind_ == Kind::kBlocks) return block_draft(table_entry(table_, fold, rows), rows);
  if (kind_ == Kind::kWindows) return window_draft(window(fold), at(train_begins_, fold));
  if (kind_ == Kind::kCells) {
    return cell_draft(table_entry(table_, at(entries_, fold), rows), window(fold), rows);
  }
  return {reader_.read(element(candidates_, fold)), reader_.read_plain(element(tests_, fold))};
}

Rows Plan::rows(Row fold, Side side) {
  if (side == Side::kTrain) return pipeline_.train(draft(fold));
  return kind_ == Kind::kListed ? reader_.read_plain(element(tests_, fold)) : draft(fold).test;
}

}  // namespace purgefold
