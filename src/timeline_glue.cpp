// R passes and gets places and bars counted from 1.

#include "convert.h"
#include "engine/checksum.h"
#include "engine/scan.h"
#include "engine/series.h"
#include "engine/sorting.h"

using purgefold::as_bytes;
using purgefold::as_timeline;
using purgefold::long_column;
using purgefold::Row;
using purgefold::Timeline;
using Rcpp::Named;

namespace {

// R keeps one copy of each string, so a column of few names needs each read only once.
class TextBits {
 public:
  std::uint64_t of(SEXP text) {
    Entry& entry = known_[(reinterpret_cast<std::uintptr_t>(text) >> 3U) % known_.size()];
    if (entry.text != text) {
      const void* scratch = vmaxget();
      const bool is_text = Rf_getCharCE(text) != CE_BYTES;
      entry = {text,
               purgefold::Checksum::bits_of(is_text ? Rf_translateCharUTF8(text) : CHAR(text))};
      vmaxset(scratch);
    }
    return entry.bits;
  }

 private:
  struct Entry {
    SEXP text = nullptr;
    std::uint64_t bits = 0;
  };

  std::vector<Entry> known_ = std::vector<Entry>(2048);
};

template <typename ValueAt>
SEXP copy_values(Row count, bool can_narrow, const ValueAt& value_at) {
  // A few values, and above all the last, nearly always show that it cannot be done.
  std::array<std::int32_t, 16> trial{};
  const auto tried = [&](Row i) { return value_at(count - 1 - count / trial.size() * i); };
  if (can_narrow && count > 0 && purgefold::narrow(trial.size(), tried, trial.data())) {
    auto integers = long_column<Rcpp::IntegerVector>(count);
    if (purgefold::narrow(count, value_at, integers.begin())) return integers;
  }
  auto doubles = long_column<Rcpp::NumericVector>(count);
  double* out = doubles.begin();
  for (Row i = 0; i < count; ++i) out[i] = value_at(i);
  return doubles;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scan(SEXP labels) {
  purgefold::Scan scan = purgefold::scan_labels(purgefold::as_labels(labels));
  for (Row& fault : scan.faults) ++fault;
  return Rcpp::List::create(Named("is_sorted") = scan.is_sorted, Named("faults") = scan.faults,
                            Named("bars") = scan.bars, Named("openers") = as_bytes(scan.openers),
                            Named("earlier") = as_bytes(scan.earlier),
                            Named("ends") = as_bytes(scan.end_maxima));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_margin_maxima(SEXP timeline) {
  const Timeline line = as_timeline(timeline);
  return Rcpp::List::create(Named("limits") = as_bytes(line.build_limit_maxima()),
                            Named("embargo_ends") = as_bytes(line.build_embargo_maxima()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_are_valid_times(SEXP labels, const Rcpp::NumericVector& times) {
  const purgefold::Clock clock = purgefold::as_labels(labels).clock;
  Rcpp::LogicalVector result(Rcpp::no_init(times.size()));
  std::transform(times.begin(), times.end(), result.begin(),
                 [&](double time) { return static_cast<int>(clock.is_valid(time)); });
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_places_of(SEXP labels, const Rcpp::IntegerVector& numbers) {
  purgefold::Ordering ordering = purgefold::as_ordering(labels);
  Rcpp::IntegerVector places(Rcpp::no_init(numbers.size()));
  std::transform(numbers.begin(), numbers.end(), places.begin(),
                 [&](Row number) { return ordering.place(number) + 1; });
  return places;
}

// NULL if there are many distinct times.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_into_order(SEXP labels) {
  const purgefold::Labels unsorted = purgefold::as_labels(labels);
  purgefold::TimeCounts counts(unsorted);
  if (!counts.count()) return R_NilValue;
  auto order = long_column<Rcpp::IntegerVector>(unsorted.size);
  const auto sorted = [&](auto start) {
    counts.write(order.begin(), start.begin());
    return Rcpp::List::create(Named("order") = order, Named("start") = start);
  };
  return counts.are_integers() ? sorted(long_column<Rcpp::IntegerVector>(unsorted.size))
                               : sorted(long_column<Rcpp::NumericVector>(unsorted.size));
}

// A column's values at the caller's rows `numbers`, or all if that is NULL. With `can_narrow` they
// are integers if they fit.
// [[Rcpp::export(rng = false)]]
SEXP cpp_copy_times(SEXP column, SEXP numbers, bool can_narrow) {
  const auto size = static_cast<Row>(Rf_xlength(column));
  const purgefold::TimeColumn times = purgefold::as_column(column, size);
  const purgefold::View<Row> rows = purgefold::integers(numbers);
  if (numbers != R_NilValue) {
    return copy_values(static_cast<Row>(rows.size()), can_narrow, [&](Row i) {
      purgefold::require(rows[i] >= 1 && rows[i] <= size, "a row number is out of range");
      return times[rows[i] - 1];
    });
  }
  if (TYPEOF(column) == INTSXP)
    return copy_values(size, can_narrow, [&](Row i) { return times[i]; });
  return copy_values(size, can_narrow, [values = REAL_RO(column)](Row i) { return values[i]; });
}

// Adds `offsets[i]` to each of `times` in the step i, from 0, of a grid that starts at `from`. For
// those in no step, or in one whose offset is missing, R's `add_exactly(times)` gives the sums.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_add_on_grid(SEXP times, double from, double width,
                                    const Rcpp::NumericVector& offsets,
                                    const Rcpp::Function& add_exactly) {
  const auto size = static_cast<Row>(Rf_xlength(times));
  const purgefold::TimeColumn column = purgefold::as_column(times, size);
  const auto steps = static_cast<double>(offsets.size());
  const double* offset = offsets.begin();
  auto sums = long_column<Rcpp::NumericVector>(size);
  double* sum = sums.begin();
  std::vector<Row> left;
  std::vector<double> left_times;
  for (Row row = 0; row < size;) {
    const double step = std::floor((column[row] - from) / width);
    const double added = step >= 0 && step < steps ? offset[static_cast<Row>(step)] : NA_REAL;
    if (std::isnan(added)) {
      left.push_back(row);
      left_times.push_back(column[row++]);
      continue;
    }
    // Times are nearly in order, so the next rows are mostly in this step too.
    const double begin = from + step * width;
    sum[row] = column[row] + added;
    for (++row; row < size && column[row] >= begin && column[row] < begin + width; ++row) {
      sum[row] = column[row] + added;
    }
  }
  const Rcpp::NumericVector exact = add_exactly(left_times);
  for (R_xlen_t i = 0; i < exact.size(); ++i) sum[left.at(i)] = exact[i];
  return sums;
}

// The sizes of the runs of one string. R keeps one copy of each, so this compares addresses.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_text_run_sizes(const Rcpp::CharacterVector& text) {
  const SEXP* const end = STRING_PTR_RO(text) + text.size();
  std::vector<int> sizes;
  for (const SEXP* run = STRING_PTR_RO(text); run != end; run += sizes.back()) {
    const auto differs = [first = *run](SEXP next) { return next != first; };
    sizes.push_back(static_cast<int>(std::find_if(run, end, differs) - run));
  }
  return sizes;
}

// In the caller's order, the rows come in runs of these `sizes`, each of the series in `ids`.
// [[Rcpp::export(rng = false)]]
bool cpp_has_halts(SEXP timeline, const Rcpp::IntegerVector& ids, const Rcpp::IntegerVector& sizes,
                   int count) {
  const Timeline line = as_timeline(timeline);
  const purgefold::Ordering ordering = purgefold::as_ordering(purgefold::field(timeline, "labels"));
  std::vector<Row> series;
  series.reserve(line.size());
  purgefold::ask_for_large_pages(series.data(), line.size() * sizeof(Row));
  for (R_xlen_t run = 0; run < ids.size(); ++run)
    series.insert(series.end(), sizes[run], ids[run] - 1);
  return has_halts(line, count, [&](Row row) { return series.at(ordering.number(row) - 1); });
}

// NULL if there are `codes` and every series has every bar.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_in_series(SEXP timeline, SEXP codes, int count, int bars, bool from_reach,
                         bool ends_labels) {
  const Timeline line = as_timeline(timeline);
  purgefold::Series series(line, purgefold::integers(codes), count);
  if (codes != R_NilValue && series.has_no_holes()) return R_NilValue;
  auto ends = long_column<Rcpp::NumericVector>(line.size());
  series.count_on(bars, from_reach, ends_labels, ends.begin());
  return ends;
}

// A checksum for each `size` values of an atomic vector, from the chunk `first` to `last`.
// Integers count as the doubles that equal them.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_checksums(SEXP column, int size, int first, int last) {
  Rcpp::NumericVector sums(Rcpp::no_init(last - first + 1));
  const auto fill = [&](const auto& value_at) {
    for (R_xlen_t chunk = first; chunk <= last; ++chunk) {
      purgefold::Checksum sum;
      const R_xlen_t end = std::min(chunk * size, Rf_xlength(column));
      for (R_xlen_t i = (chunk - 1) * size; i < end; ++i) sum.add(value_at(i));
      sums[chunk - first] = sum.value();
    }
  };
  if (TYPEOF(column) == REALSXP) {
    fill([values = REAL_RO(column)](R_xlen_t i) { return values[i]; });
  } else if (TYPEOF(column) == STRSXP) {
    TextBits bits;
    fill([&bits, values = STRING_PTR_RO(column)](R_xlen_t i) { return bits.of(values[i]); });
  } else {
    purgefold::require(TYPEOF(column) == INTSXP || TYPEOF(column) == LGLSXP, "a column is odd");
    fill([values = INTEGER_RO(column)](R_xlen_t i) { return static_cast<double>(values[i]); });
  }
  return sums;
}

// For each row, or for all if `rows` is NULL: its label's end, or where its embargo starts.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_label_times(SEXP timeline, SEXP rows, bool embargo_origin) {
  const Timeline line = as_timeline(timeline);
  const purgefold::View<Row> given = purgefold::integers(rows);
  const Row count = Rf_isNull(rows) == TRUE ? line.size() : static_cast<Row>(given.size());
  auto times = long_column<Rcpp::NumericVector>(count);
  for (Row i = 0; i < count; ++i) {
    const Row row = given.empty() ? i : given[i] - 1;
    times[i] = line.reported(embargo_origin ? line.embargo_origin({row, row + 1}) : line.end(row));
  }
  return times;
}

// The first and last bar of each row's label.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_label_bars(SEXP timeline) {
  const Timeline line = as_timeline(timeline);
  const purgefold::Ordering ordering = purgefold::as_ordering(purgefold::field(timeline, "labels"));
  Rcpp::IntegerVector own(line.size());
  Rcpp::IntegerVector reach(line.size());
  for (Row row = 0; row < line.size(); ++row) {
    const Row number = ordering.number(row);
    purgefold::require(number >= 1 && number <= line.size(), "a row number is out of range");
    own[number - 1] = line.bars().of(row) + 1;
    reach[number - 1] = line.bars().of(line.reach_end({row, row + 1}) - 1) + 1;
  }
  return Rcpp::List::create(Named("own") = own, Named("reach") = reach);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_bar_of(SEXP timeline, const Rcpp::IntegerVector& rows) {
  const purgefold::Bars bars = as_timeline(timeline).bars();
  Rcpp::IntegerVector result(Rcpp::no_init(rows.size()));
  std::transform(rows.begin(), rows.end(), result.begin(),
                 [&](Row row) { return bars.of(row - 1) + 1; });
  return result;
}

// How many rows the first `counts` bars hold.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_rows_in_bars(SEXP timeline, const Rcpp::NumericVector& counts) {
  const purgefold::Bars bars = as_timeline(timeline).bars();
  Rcpp::IntegerVector result(Rcpp::no_init(counts.size()));
  std::transform(counts.begin(), counts.end(), result.begin(), [&](double count) {
    return bars.first_row(count > 0 ? static_cast<Row>(std::min<double>(count, bars.count())) : 0);
  });
  return result;
}

// How many rows are before each of `times`, or at or before it.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_rows_before(SEXP timeline, const Rcpp::NumericVector& times, bool or_at) {
  const Timeline line = as_timeline(timeline);
  const purgefold::Clock& clock = line.clock();
  Rcpp::IntegerVector result(Rcpp::no_init(times.size()));
  purgefold::Time previous = purgefold::kDawn;
  Row row = 0;
  std::transform(times.begin(), times.end(), result.begin(), [&](double stored) {
    const purgefold::Time time =
        or_at ? clock.after(clock.key(stored)) : clock.at(clock.key(stored));
    row = line.first_at(time, time < previous ? 0 : row);
    previous = time;
    return row;
  });
  return result;
}
