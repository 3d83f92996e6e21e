#include "engine/checksum.h"
#include "progress.h"
#include "row_reader.h"

using purgefold::Draft;
using purgefold::Plan;
using purgefold::Row;
using purgefold::Side;
using Rcpp::Named;

namespace {

Rcpp::List as_list(const purgefold::OwnedTable& table) {
  return Rcpp::List::create(Named("offsets") = table.offsets, Named("begins") = table.begins,
                            Named("ends") = table.ends);
}

// One number for a fold's rows on both sides.
double digest_of(const purgefold::Summary& train, const purgefold::Summary& test) {
  purgefold::Checksum sum;
  for (const purgefold::Summary& side : {train, test}) {
    sum.add(side.digest);
    sum.add(static_cast<std::uint64_t>(side.size));
  }
  return sum.value();
}

// Format 1 has another name for it.
SEXP provenance_of(SEXP fold) {
  static SEXP name = Rf_install("provenance");
  static SEXP first_name = Rf_install("recipe");
  SEXP provenance = Rf_getAttrib(fold, name);
  return provenance == R_NilValue ? Rf_getAttrib(fold, first_name) : provenance;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_combination_table(SEXP edges, int chosen) {
  return as_list(purgefold::combination_table(purgefold::integers(edges), chosen));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_class_table(SEXP classes, int count) {
  return as_list(purgefold::class_table(purgefold::integers(classes), count));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_occupied_steps(SEXP timeline, double origin, double step, double length,
                                       double first, int most) {
  const purgefold::Timeline line = purgefold::as_timeline(timeline);
  const purgefold::Clock& clock = line.clock();
  return purgefold::occupied_steps(line, clock.key(origin), clock.key(step), clock.key(length),
                                   first, most);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pack_drafts(SEXP timeline, SEXP candidates, SEXP tests, SEXP report) {
  purgefold::RowReader reader(timeline);
  purgefold::Progress progress(report);
  Rcpp::List drafts(Rf_xlength(tests));
  for (R_xlen_t i = 0; i < drafts.size(); ++i) {
    progress(i);
    drafts[i] = purgefold::pack_draft({reader.read_plain(purgefold::element(candidates, i)),
                                       reader.read_plain(purgefold::element(tests, i))});
  }
  return drafts;
}

// For each fold, the row at which the last `bars` bars with training rows begin.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_refill_begins(SEXP plan, int bars, SEXP report) {
  Plan folds(plan);
  purgefold::Tally tally(folds.timeline());
  purgefold::Progress progress(report);
  Rcpp::IntegerVector begins(folds.size());
  for (Row fold = 0; fold < folds.size(); ++fold) {
    progress(fold);
    const purgefold::Rows survivors = folds.pipeline().survivors(folds.draft(fold));
    begins[fold] = purgefold::refill_begin(folds.timeline(), tally, survivors.runs, bars);
  }
  return begins;
}

// The index vectors of the folds `numbers`, from 1, unexpanded.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_derive(SEXP plan, const Rcpp::IntegerVector& numbers, SEXP report) {
  Plan folds(plan);
  purgefold::Tally tally(folds.timeline());
  purgefold::Progress progress(report);
  const R_xlen_t count = numbers.size();
  const Rcpp::List trains(count);
  const Rcpp::List tests(count);
  Rcpp::NumericVector digests(Rcpp::no_init(count));
  Rcpp::NumericVector kept(Rcpp::no_init(count));
  for (R_xlen_t i = 0; i < count; ++i) {
    progress(i);
    const Row fold = numbers[i] - 1;
    const Draft draft = folds.draft(fold);
    const purgefold::Rows survivors = folds.pipeline().survivors(draft);
    const bool finalizes = folds.pipeline().finalizes(draft);
    const purgefold::Summary train =
        finalizes ? tally.of(folds.pipeline().finalize(draft, survivors)) : tally.of(survivors);
    const purgefold::Summary test = tally.of(draft.test);
    digests[i] = digest_of(train, test);
    kept[i] = (finalizes ? tally.count(survivors) : train.size) /
              std::max(1.0, static_cast<double>(tally.count(draft.candidates)));
    SET_VECTOR_ELT(trains, i, purgefold::new_index_vector({plan, fold, Side::kTrain}, train.size));
    SET_VECTOR_ELT(tests, i, purgefold::new_index_vector({plan, fold, Side::kTest}, test.size));
  }
  return Rcpp::List::create(Named("train") = trains, Named("test") = tests,
                            Named("digests") = digests, Named("kept") = kept);
}

// The digests that `cpp_derive()` gives, for any rows.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_digests(SEXP timeline, SEXP train, SEXP test, SEXP report) {
  purgefold::RowReader reader(timeline);
  purgefold::Tally tally(reader.timeline());
  purgefold::Progress progress(report);
  Rcpp::NumericVector digests(Rcpp::no_init(Rf_xlength(train)));
  for (R_xlen_t i = 0; i < digests.size(); ++i) {
    progress(i);
    digests[i] = digest_of(tally.of(reader.read(purgefold::element(train, i))),
                           tally.of(reader.read(purgefold::element(test, i))));
  }
  return digests;
}

// Copies of the list `model`. Copy i takes element i of each of `columns`, from its element
// `first` (from 0) on, and `numbers[i]` as its attribute "fold" and `drafts[[i]]` as its
// attribute "draft", unless those are NULL.
// [[Rcpp::export(rng = false)]]
SEXP cpp_copy_template(SEXP model, SEXP columns, int first, SEXP numbers, SEXP drafts) {
  const R_xlen_t count = Rf_xlength(purgefold::element(columns, 0));
  const purgefold::View<Row> folds = purgefold::integers(numbers);
  SEXP symbol = Rf_install("fold");
  const Rcpp::List copies(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    if ((count - i) % 1024 == 0) Rcpp::checkUserInterrupt();
    SEXP copy = SET_VECTOR_ELT(copies, i, Rf_shallow_duplicate(model));
    for (R_xlen_t j = 0; j < Rf_xlength(columns); ++j) {
      SET_VECTOR_ELT(copy, first + j, purgefold::element(VECTOR_ELT(columns, j), i));
    }
    if (!folds.empty()) Rf_setAttrib(copy, symbol, Rcpp::Shield<SEXP>(Rf_ScalarInteger(folds[i])));
    if (drafts != R_NilValue)
      Rf_setAttrib(copy, Rf_install("draft"), purgefold::element(drafts, i));
  }
  return copies;
}

// The reverse of `cpp_copy_template()`: each item's fields `train` and `test`, its number (or NA),
// and how many neighbours share each provenance. NULL if an item is not a list, or lacks the class
// `required`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_read_fold_fields(SEXP items, const char* train, const char* test, SEXP required) {
  const R_xlen_t count = Rf_xlength(items);
  const Rcpp::List trains(count);
  const Rcpp::List tests(count);
  Rcpp::IntegerVector numbers(count);
  std::vector<int> sizes;
  SEXP number_symbol = Rf_install("fold");
  SEXP draft_symbol = Rf_install("draft");
  const Rcpp::List drafts(count);
  SEXP provenance = nullptr;
  for (R_xlen_t i = 0; i < count; ++i) {
    SEXP item = purgefold::element(items, i);
    if (TYPEOF(item) != VECSXP) return R_NilValue;
    if (required != R_NilValue && Rf_inherits(item, CHAR(Rf_asChar(required))) == FALSE) {
      return R_NilValue;
    }
    SET_VECTOR_ELT(trains, i, purgefold::field(item, train));
    SET_VECTOR_ELT(tests, i, purgefold::field(item, test));
    SEXP number = Rf_getAttrib(item, number_symbol);
    numbers[i] = TYPEOF(number) == INTSXP ? Rf_asInteger(number) : NA_INTEGER;
    SET_VECTOR_ELT(drafts, i, Rf_getAttrib(item, draft_symbol));
    if (provenance_of(item) != provenance) sizes.push_back(0);
    provenance = provenance_of(item);
    ++sizes.back();
  }
  return Rcpp::List::create(Named("train") = trains, Named("test") = tests,
                            Named("numbers") = numbers, Named("drafts") = drafts,
                            Named("sizes") = sizes);
}

// Each fold's sets of rows as runs, in the order of `run_sets` in R. With `resolves` they are
// plain. A deadline is a stored time, and infinite in a plain run.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fold_runs(SEXP plan, bool resolves) {
  Plan made(plan);
  const purgefold::Timeline& timeline = made.timeline();
  purgefold::Exclusion exclusion(timeline);
  std::vector<Row> folds;
  std::vector<int> sets;
  std::vector<Row> begins;
  std::vector<Row> ends;
  std::vector<double> deadlines;
  for (Row fold = 0; fold < made.size(); ++fold) {
    const Draft draft = made.draft(fold);
    const purgefold::Stages left = made.pipeline().stages(draft);
    int set = 0;
    for (const purgefold::RunSet& runs :
         {draft.test.runs, draft.candidates.runs, left.after_purge.runs, left.after_embargo.runs,
          made.pipeline().train(draft).runs, exclusion.embargo_hull(draft.test.runs)}) {
      ++set;
      for (const purgefold::Run& run : resolves ? resolve(timeline, runs) : runs) {
        folds.push_back(fold + 1);
        sets.push_back(set);
        begins.push_back(run.begin);
        ends.push_back(run.end);
        deadlines.push_back(run.is_plain() ? HUGE_VAL : timeline.clock().stored(run.deadline));
      }
    }
  }
  return Rcpp::List::create(Named("fold") = folds, Named("set") = sets, Named("begin") = begins,
                            Named("end") = ends, Named("deadline") = deadlines);
}
