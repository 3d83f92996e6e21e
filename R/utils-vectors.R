bare <- function(x) {
  attributes(x) <- NULL
  x
}

as_ticks <- function(x) structure(bare(x), class = "integer64")

compact <- function(x) x[!vapply(x, is.null, NA)]

evenly_spaced <- function(count, most) unique(round(seq(1, count, length.out = min(count, most))))

# Cuts `total` things into `count` blocks, the first ones one longer, and gives the edges.
even_edges <- function(total, count) {
  (0:count) * (total %/% count) + pmin.int(0:count, total %% count)
}

bare_tibble <- function(x) {
  columns <- x
  attributes(columns) <- list(names = names(x))
  tibble::new_tibble(columns, nrow = .row_names_info(x, 2L))
}

# The positions in each of several neighbouring stretches.
stretches <- function(sizes) Map(seq.int, cumsum(sizes) - sizes + 1L, cumsum(sizes))

is_number <- function(x) {
  is.numeric(x) && !is.object(x) && length(x) == 1 && is.null(dim(x)) && is.finite(x)
}

# The distinct keys in order, and the lines of each. Keys come in runs, so only runs are hashed.
sorted_groups <- function(keys) {
  sizes <- vctrs::vec_run_sizes(keys)
  firsts <- cumsum(sizes) - sizes + 1L
  groups <- vctrs::vec_group_loc(vctrs::vec_slice(keys, firsts))
  groups$loc <- lapply(groups$loc, function(runs) sequence(sizes[runs], firsts[runs]))
  vctrs::vec_slice(groups, vctrs::vec_order(groups$key))
}

# The runs of equal values in `x`: their `sizes`, and `ids` that number the distinct values by first
# appearance. Panels are often sorted by series, and then only a few values need hashing.
value_runs <- function(x) {
  sizes <- if (is.character(x) && is.null(dim(x))) text_run_sizes(x) else vctrs::vec_run_sizes(x)
  list(sizes = sizes, ids = vctrs::vec_group_id(vctrs::vec_slice(x, cumsum(sizes))))
}

# The number of each value of `x`, in `order`, with the count of values as the attribute "n".
value_codes <- function(x, order = NULL, runs = value_runs(x)) {
  codes <- rep.int(runs$ids, runs$sizes)
  if (!is.null(order)) {
    codes <- codes[order]
  }
  attr(codes, "n") <- attr(runs$ids, "n")
  codes
}

is_plain_number <- function(x) is.numeric(x) && !is.object(x)

can_checksum <- function(x) typeof(x) %in% c("logical", "integer", "double", "character")
