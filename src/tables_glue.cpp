#include <numeric>

#include "convert.h"
#include "engine/histogram.h"

using purgefold::field;
using purgefold::Histogram;
using purgefold::integers;
using purgefold::require;
using purgefold::Row;
using purgefold::View;
using Rcpp::Named;

namespace {

using Blocks = std::vector<Histogram::Block>;

View<double> doubles(SEXP vector) {
  require(TYPEOF(vector) == REALSXP, "a column of their bins or filters is not numeric");
  return {REAL(vector), static_cast<std::size_t>(Rf_xlength(vector))};
}

// Calls `use(fold, blocks)` for each fold that has a filter. A fold's filters must be together.
template <typename Use>
void for_each_fold(SEXP bins, SEXP values, SEXP filters, const Use& use) {
  const Rcpp::IntegerVector are_instants(field(bins, "is_instant"));
  const Histogram histogram(doubles(field(bins, "latest")), integers(are_instants),
                            doubles(values));
  const View<Row> folds = integers(field(filters, "fold"));
  const View<Row> begins = integers(field(filters, "begin"));
  const View<Row> ends = integers(field(filters, "end"));
  const View<double> onto = doubles(field(filters, "onto"));
  const View<double> late = doubles(field(filters, "late"));
  for (const std::size_t size : {begins.size(), ends.size(), onto.size(), late.size()}) {
    require(size == folds.size(), "their filters differ in length");
  }
  Blocks blocks;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (i % 256 == 0) Rcpp::checkUserInterrupt();
    histogram.append_kept({begins[i], ends[i], onto[i], late[i]}, blocks);
    if (i + 1 == folds.size() || folds[i + 1] != folds[i]) {
      use(folds[i], blocks);
      blocks.clear();
    }
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_kept_blocks(SEXP bins, SEXP filters) {
  std::vector<Row> folds;
  std::vector<Row> begins;
  std::vector<Row> ends;
  for_each_fold(bins, field(bins, "latest"), filters, [&](Row fold, const Blocks& blocks) {
    for (const Histogram::Block& block : blocks) {
      folds.push_back(fold);
      begins.push_back(block.begin);
      ends.push_back(block.end);
    }
  });
  return Rcpp::List::create(Named("fold") = folds, Named("begin") = begins, Named("end") = ends);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_summarise_kept(SEXP bins, SEXP values, SEXP filters, int count) {
  const View<double> sizes = doubles(field(bins, "rows"));
  const View<Row> stretches = integers(field(bins, "stretch"));
  require(sizes.size() == doubles(values).size() && stretches.size() == sizes.size(),
          "their bins differ in length");
  std::vector<double> rows_before(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), rows_before.begin() + 1);
  const auto cuts_stretch = [&](std::size_t edge) {
    return edge > 0 && edge < stretches.size() && stretches[edge - 1] == stretches[edge];
  };

  std::vector<double> rows(count);
  std::vector<double> greatest(count, -HUGE_VAL);
  std::vector<int> block_counts(count);
  std::vector<Row> firsts(count, NA_INTEGER);
  for_each_fold(bins, values, filters, [&](Row fold, const Blocks& blocks) {
    require(fold >= 1 && fold <= count, "a filter belongs to no fold");
    const Row i = fold - 1;
    bool is_divided = false;
    for (const Histogram::Block& block : blocks) {
      rows[i] += rows_before[block.end] - rows_before[block.begin];
      greatest[i] = std::max(greatest[i], block.greatest);
      is_divided = is_divided || cuts_stretch(block.begin) || cuts_stretch(block.end);
    }
    block_counts[i] = is_divided ? NA_INTEGER : static_cast<int>(blocks.size());
    if (!blocks.empty()) firsts[i] = blocks.front().begin + 1;
  });
  return Rcpp::List::create(Named("rows") = rows, Named("blocks") = block_counts,
                            Named("first") = firsts, Named("greatest") = greatest);
}
