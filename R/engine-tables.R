# Which rows of a lazy table a fold's filter keeps. `bins` comes from `count_bins()`, and `filters`
# from `filters_on_bins()`.

# A line for each block of neighbouring bins that a `fold` keeps, between the edges `begin` and
# `end`.
kept_blocks <- function(bins, filters) {
  vctrs::new_data_frame(with_engine(cpp_kept_blocks(bins, filters)))
}

# For each of `n_folds` folds: the `rows` that it keeps, its `first` bin, the `greatest` of its
# bins' `values`, and its number of `blocks`. That is NA if it keeps only some bins of a stretch,
# since the rows of those bins are interleaved in time.
summarise_kept <- function(bins, filters, n_folds, values = bins$end) {
  with_engine(cpp_summarise_kept(bins, values, filters, n_folds))
}
