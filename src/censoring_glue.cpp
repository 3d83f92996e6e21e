// Training rows whose labels run into a later test span. R's folds and rows count from 1.

#include "row_reader.h"

using purgefold::Row;
using purgefold::Run;
using purgefold::Time;
using Rcpp::Named;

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

// The rows among `numbers` whose labels run past the cutoff of the next `test` row: their
// `positions` in `numbers`, their `cutoffs`, and the lengths of label that are `left`, as stored
// times. A row with nothing left cannot be cut, and is not listed.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_cuts(SEXP timeline, const Rcpp::IntegerVector& numbers, SEXP test) {
  purgefold::RowReader reader(timeline);
  const purgefold::Timeline& line = reader.timeline();
  const purgefold::Clock& clock = line.clock();
  const purgefold::RunSet spans = reader.read_plain(test).runs;
  std::vector<Time> span_cutoffs(spans.size());
  std::transform(spans.begin(), spans.end(), span_cutoffs.begin(),
                 [&](const Run& span) { return line.cutoff(span.begin); });

  purgefold::Ordering ordering = reader.ordering();
  std::vector<Row> positions;
  std::vector<double> cutoffs;
  std::vector<double> left;
  const auto count = static_cast<Row>(numbers.size());
  for (Row i = 0; i < count; ++i) {
    const Row row = ordering.place(numbers[i]);
    const auto next = std::partition_point(spans.begin(), spans.end(),
                                           [row](const Run& span) { return span.begin <= row; });
    if (next == spans.end()) continue;
    const Time cutoff = span_cutoffs[next - spans.begin()];
    if (line.end(row) < clock.after(cutoff) || line.start(row) >= clock.at(cutoff)) continue;
    positions.push_back(i + 1);
    cutoffs.push_back(clock.stored(cutoff));
    left.push_back(clock.stored(clock.between(line.start(row), cutoff)));
  }
  return Rcpp::List::create(Named("positions") = positions, Named("cutoffs") = cutoffs,
                            Named("left") = left);
}
