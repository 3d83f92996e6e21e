// `train` and `test` are lists with a vector for each fold. `groups` has codes in time order.
// Folds and places count from 1 here.

#include "engine/audit.h"
#include "engine/roles.h"
#include "progress.h"
#include "row_reader.h"

using purgefold::element;
using purgefold::Judge;
using purgefold::Row;
using purgefold::RowReader;
using purgefold::Rows;
using purgefold::RunSet;
using Rcpp::Named;

namespace {

// Beyond this a data frame of leaks or ranges outgrows most machines.
constexpr std::size_t kMostLines = 50'000'000;

void check_lines(std::size_t lines) {
  if (lines > kMostLines) throw std::length_error("the result would have over 50 million rows");
}

template <typename Names>
Rcpp::IntegerVector as_factor(const std::vector<int>& codes, const Names& names) {
  Rcpp::IntegerVector factor(codes.begin(), codes.end());
  factor.attr("levels") = Rcpp::CharacterVector(names.begin(), names.end());
  factor.attr("class") = "factor";
  return factor;
}

Rcpp::IntegerVector as_numbers(const RowReader& reader, const Rows& rows) {
  const Rows plain = resolve(reader.timeline(), rows);
  Rcpp::IntegerVector numbers(Rcpp::no_init(static_cast<R_xlen_t>(plain_size(plain))));
  reader.ordering().write(plain, numbers.begin(), numbers.size());
  return numbers;
}

// The audit's columns for one side of the folds.
class SideColumns {
 public:
  explicit SideColumns(R_xlen_t folds)
      : sizes_(folds), blocks_(folds), firsts_(folds), latest_ends_(folds) {}

  void set(R_xlen_t fold, const purgefold::Summary& rows, const purgefold::Timeline& timeline) {
    sizes_[fold] = rows.size;
    blocks_[fold] = rows.blocks;
    firsts_[fold] = rows.first + 1;
    latest_ends_[fold] = timeline.reported(rows.size == 0 ? timeline.start(0) : rows.latest_end);
  }

  Rcpp::List list() const {
    return Rcpp::List::create(Named("size") = sizes_, Named("blocks") = blocks_,
                              Named("first") = firsts_, Named("end") = latest_ends_);
  }

 private:
  Rcpp::IntegerVector sizes_;
  Rcpp::IntegerVector blocks_;
  Rcpp::IntegerVector firsts_;
  Rcpp::NumericVector latest_ends_;
};

void add_removed(purgefold::Plan& plan, Row fold, purgefold::RoleSets& sets) {
  const auto plain = [&](const Rows& rows) { return resolve(plan.timeline(), rows.runs); };
  const purgefold::Draft draft = plan.draft(fold);
  const purgefold::Stages stages = plan.pipeline().stages(draft);
  const RunSet survivors = plain(stages.after_purge);
  sets.purged = subtract(plain(draft.candidates), survivors);
  sets.embargoed = subtract(survivors, plain(stages.after_embargo));
}

}  // namespace

// `numbers` says which of the plan's folds, from 1, each of `train` began as.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_count_stages(SEXP plan, const Rcpp::IntegerVector& numbers, SEXP train,
                            SEXP report) {
  purgefold::Plan folds(plan);
  RowReader reader(purgefold::field(plan, "timeline"));
  purgefold::Tally tally(folds.timeline());
  purgefold::Progress progress(report);
  const R_xlen_t count = numbers.size();
  Rcpp::IntegerVector candidates(count);
  Rcpp::IntegerVector purged(count);
  Rcpp::IntegerVector embargoed(count);
  Rcpp::IntegerVector dropped(count);
  Rcpp::IntegerVector added(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    progress(i);
    const purgefold::Draft draft = folds.draft(numbers[i] - 1);
    const purgefold::StageCounts counts =
        count_stages(tally, draft, folds.pipeline().stages(draft), reader.read(element(train, i)));
    candidates[i] = counts.candidates;
    purged[i] = counts.purged;
    embargoed[i] = counts.embargoed;
    dropped[i] = counts.dropped;
    added[i] = counts.added;
  }
  return Rcpp::List::create(Named("candidates") = candidates, Named("purged") = purged,
                            Named("embargoed") = embargoed, Named("dropped") = dropped,
                            Named("added") = added);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_measure(SEXP timeline, SEXP train, SEXP test, SEXP groups, SEXP report) {
  RowReader reader(timeline);
  Judge judge(reader.timeline(), purgefold::integers(groups));
  purgefold::Progress progress(report);
  const R_xlen_t count = Rf_xlength(train);
  SideColumns train_columns(count);
  SideColumns test_columns(count);
  Rcpp::IntegerVector overlapping(count);
  Rcpp::IntegerVector embargoed(count);
  Rcpp::LogicalVector disjoint(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    progress(i);
    const Rows train_rows = reader.read(element(train, i));
    const Rows test_rows = reader.read_plain(element(test, i));
    train_columns.set(i, judge.tally().of(train_rows), reader.timeline());
    test_columns.set(i, judge.tally().of(test_rows), reader.timeline());
    overlapping[i] = judge.count_overlapping(train_rows, test_rows.runs);
    embargoed[i] = judge.count_embargoed(train_rows, test_rows.runs);
    disjoint[i] = static_cast<int>(judge.groups_are_disjoint(train_rows, test_rows.runs));
  }
  return Rcpp::List::create(Named("train") = train_columns.list(),
                            Named("test") = test_columns.list(), Named("overlapping") = overlapping,
                            Named("embargoed") = embargoed, Named("disjoint") = disjoint);
}

// For one fold, whose `train` and `test` are vectors.
// [[Rcpp::export(rng = false)]]
int cpp_count_overlapping(SEXP timeline, SEXP train, SEXP test) {
  RowReader reader(timeline);
  return Judge(reader.timeline(), {})
      .count_overlapping(reader.read(train), reader.read_plain(test).runs);
}

// For one fold: the training rows that the purge leaves, or those that the embargo leaves.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_survivors(SEXP timeline, SEXP train, SEXP test, bool of_embargo) {
  RowReader reader(timeline);
  Judge judge(reader.timeline(), {});
  const Rows candidates = reader.read(train);
  const RunSet tested = reader.read_plain(test).runs;
  return as_numbers(reader, of_embargo ? judge.without_embargoed(candidates, tested)
                                       : judge.without_overlap(candidates, tested));
}

// For one fold: the distinct training rows with the leak of this name.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_offenders(SEXP timeline, SEXP train, SEXP test, SEXP groups,
                                  const std::string& kind) {
  RowReader reader(timeline);
  const auto& names = purgefold::kLeakNames;
  const auto index = std::find(names.begin(), names.end(), kind) - names.begin();
  const Rows rows{Judge(reader.timeline(), purgefold::integers(groups))
                      .offenders(reader.read(train), reader.read_plain(test).runs,
                                 static_cast<purgefold::LeakKind>(index)),
                  {}};
  return as_numbers(reader, rows);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_leaks(SEXP timeline, SEXP train, SEXP test, SEXP groups, bool checks_overlap,
                     SEXP report) {
  RowReader reader(timeline);
  Judge judge(reader.timeline(), purgefold::integers(groups));
  purgefold::Progress progress(report);
  std::vector<int> folds;
  std::vector<int> kinds;
  std::vector<Row> rows;
  std::vector<Row> test_rows;
  for (int i = 0; i < Rf_length(train); ++i) {
    progress(i);
    const std::vector<purgefold::Leak> leaks = judge.leaks(
        reader.read(element(train, i)), reader.read_plain(element(test, i)).runs, checks_overlap);
    check_lines(rows.size() + leaks.size());
    for (const purgefold::Leak& leak : leaks) {
      folds.push_back(i + 1);
      kinds.push_back(static_cast<int>(leak.kind) + 1);
      rows.push_back(leak.row + 1);
      test_rows.push_back(leak.test_row + 1);
    }
  }
  return Rcpp::List::create(Named("fold") = folds,
                            Named("kind") = as_factor(kinds, purgefold::kLeakNames),
                            Named("place") = rows, Named("test_place") = test_rows);
}

// `plan` is NULL for folds made elsewhere.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_ranges(SEXP timeline, SEXP plan, const Rcpp::IntegerVector& numbers, SEXP train,
                      SEXP test, bool marks_leaks, double resolution, SEXP report) {
  RowReader reader(timeline);
  const purgefold::Timeline& line = reader.timeline();
  Judge judge(line, {});
  const auto made = Rf_isNull(plan) == TRUE ? nullptr : std::make_unique<purgefold::Plan>(plan);
  purgefold::Progress progress(report);
  std::vector<int> folds;
  std::vector<int> roles;
  std::vector<Row> firsts;
  std::vector<Row> lasts;
  std::vector<Row> counts;
  for (int i = 0; i < Rf_length(train); ++i) {
    progress(i);
    const Rows held = reader.read(element(train, i));
    purgefold::RoleSets sets;
    sets.train = resolve(line, held.runs);
    sets.test = reader.read_plain(element(test, i)).runs;
    if (marks_leaks) sets.leaking = judge.overlapping(held, sets.test);
    if (made) add_removed(*made, numbers[i] - 1, sets);
    for (const purgefold::RoleRange& range : role_ranges(line, sets, resolution)) {
      folds.push_back(i + 1);
      roles.push_back(static_cast<int>(range.role) + 1);
      firsts.push_back(range.first + 1);
      lasts.push_back(range.last + 1);
      counts.push_back(range.count);
    }
    check_lines(folds.size());
  }
  return Rcpp::List::create(Named("fold") = folds,
                            Named("role") = as_factor(roles, purgefold::kRoleNames),
                            Named("first") = firsts, Named("last") = lasts, Named("rows") = counts);
}
