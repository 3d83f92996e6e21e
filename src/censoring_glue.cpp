// Training rows whose labels run into a later test span. R's folds and rows count from 1.

#include "row_reader.h"

using purgefold::Row;
using purgefold::Run;
using purgefold::Time;
using Rcpp::Named;

namespace {

// `size` values of an integer, logical or double vector, from `first` on.
class Numbers {
 public:
  Numbers(SEXP vector, R_xlen_t first, R_xlen_t size)
      : is_whole_(TYPEOF(vector) == INTSXP || TYPEOF(vector) == LGLSXP) {
    purgefold::require(
        (is_whole_ || TYPEOF(vector) == REALSXP) && first + size <= Rf_xlength(vector),
        "their follow-up is not numbers");
    if (is_whole_) {
      integers_ = INTEGER(vector) + first;
    } else {
      doubles_ = REAL(vector) + first;
    }
  }

  double operator[](Row i) const { return is_whole_ ? integers_[i] : doubles_[i]; }

  void set(Row i, double value) {
    if (is_whole_) {
      integers_[i] = static_cast<int>(value);
    } else {
      doubles_[i] = value;
    }
  }

 private:
  bool is_whole_;
  int* integers_ = nullptr;
  double* doubles_ = nullptr;
};

// From one stored time to a later one, as a number of stored units.
double length_between(const purgefold::Clock& clock, double from, double to) {
  if (clock.reads_doubles()) return to - from;
  return static_cast<double>(clock.between(clock.key(from), clock.key(to)));
}

// Calls `visit(position in numbers, stored cutoff, length of label left)` for each of the caller's
// rows `numbers` whose label runs past the cutoff of the next `test` row. A row with nothing left
// cannot be cut, and is passed over.
template <typename Visit>
void each_cut(SEXP timeline, SEXP numbers, SEXP test, const Visit& visit) {
  // Rows before `end` are cut if they start before `before`, and their labels end from `after` on.
  struct Stretch {
    Row end;
    Time before;
    Time after;
    double cutoff;
  };
  purgefold::RowReader reader(timeline);
  const purgefold::Timeline& line = reader.timeline();
  const purgefold::Clock clock = line.clock();
  std::vector<Stretch> stretches;
  for (const Run& span : reader.read_plain(test).runs) {
    const Time cutoff = line.cutoff(span.begin);
    stretches.push_back({span.begin, clock.at(cutoff), clock.after(cutoff), clock.stored(cutoff)});
  }
  const purgefold::TimeColumn starts = line.labels().starts;
  const purgefold::TimeColumn ends = line.labels().horizon.ends;
  const purgefold::View<Row> rows = purgefold::integers(numbers);
  purgefold::Ordering ordering = reader.ordering();
  const bool is_sorted =
      purgefold::field(purgefold::field(timeline, "labels"), "order") == R_NilValue;
  for (Row i = 0, count = static_cast<Row>(rows.size()); i < count; ++i) {
    const Row row = is_sorted ? rows[i] - 1 : ordering.place(rows[i]);
    const auto next = std::partition_point(stretches.begin(), stretches.end(),
                                           [row](const Stretch& span) { return span.end <= row; });
    if (row < 0 || next == stretches.end() || clock.key(ends[row]) < next->after) continue;
    const double start = starts[row];
    if (clock.key(start) < next->before) {
      visit(i, next->cutoff, length_between(clock, start, next->cutoff));
    }
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_count_skipped(SEXP plan, const Rcpp::IntegerVector& numbers) {
  purgefold::Plan folds(plan);
  purgefold::Tally tally(folds.timeline());
  Rcpp::IntegerVector skipped(Rcpp::no_init(numbers.size()));
  std::transform(numbers.begin(), numbers.end(), skipped.begin(), [&](Row number) {
    Rcpp::checkUserInterrupt();
    return folds.pipeline().count_skipped(folds.draft(number - 1), tally);
  });
  return skipped;
}

// The rows among `numbers` that are cut: their `positions` in it, and their stored `cutoffs`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_cuts(SEXP timeline, SEXP numbers, SEXP test) {
  std::vector<Row> positions;
  std::vector<double> cutoffs;
  each_cut(timeline, numbers, test, [&](Row position, double cutoff, double /*left*/) {
    positions.push_back(position + 1);
    cutoffs.push_back(cutoff);
  });
  return Rcpp::List::create(Named("positions") = positions, Named("cutoffs") = cutoffs);
}

// Cuts, in place, columns that have a value for each of the training rows `numbers`. R must have
// just made them, so that nothing else refers to them. Without `status`, `time` is a Surv matrix,
// whose second column has it. `end` may be NULL.
// [[Rcpp::export(rng = false)]]
void cpp_cut_columns(SEXP timeline, SEXP numbers, SEXP test, SEXP time, SEXP status, SEXP end,
                     double unit, int no_event) {
  const R_xlen_t count = Rf_xlength(numbers);
  Numbers times(time, 0, count);
  Numbers statuses = status == R_NilValue ? Numbers(time, count, count) : Numbers(status, 0, count);
  std::optional<Numbers> ends;
  if (end != R_NilValue) ends.emplace(end, 0, count);
  each_cut(timeline, numbers, test, [&](Row position, double cutoff, double left) {
    times.set(position, std::min(times[position], unit * left));
    statuses.set(position, no_event);
    if (ends) ends->set(position, cutoff);
  });
}

// The rows whose follow-up `time` is not `unit` times the length of their labels, to within `slack`
// and half a percent. A row whose `status` is `no_event` may have less.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_disagreeing_rows(SEXP labels, SEXP time, SEXP status, int no_event,
                                      double unit, double slack) {
  const purgefold::Labels sorted = purgefold::as_labels(labels);
  const purgefold::Ordering ordering = purgefold::as_ordering(labels);
  const Numbers times(time, 0, sorted.size);
  const Numbers statuses(status, 0, sorted.size);
  std::vector<int> rows;
  for (Row row = 0; row < sorted.size; ++row) {
    const Row offset = ordering.number(row) - 1;
    const double follow_up = times[offset];
    const double excess = follow_up - unit * length_between(sorted.clock, sorted.starts[row],
                                                            sorted.horizon.ends[row]);
    const double gap = statuses[offset] == no_event ? excess : std::abs(excess);
    if (!(follow_up >= 0 && follow_up < HUGE_VAL && gap <= slack + 0.005 * follow_up)) {
      rows.push_back(offset + 1);
    }
  }
  return rows;
}
