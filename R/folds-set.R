# Folds over the same rows, whoever made them. Splitters make one, and `read_folds()` reads any
# resampling object into a list of them.
#
# train, test  a vector of row numbers for each fold; NULL stands for all other rows
# id           a name for each fold; `keys` has rsample's id columns if there are several
# provenance   what our own folds remember, and `numbers`, which of its folds these are
# plan         what derives their rows, if we made them
# data, n      the data frame and the row count, where the folds know them
# inner        for nested folds, the inner resamples of each
# workflow     for tune results, what `saved_workflow()` gives
#
# These are known once the rows have been derived from a plan, or compared with it:
#
# is_derived   for each fold, whether it still holds the plan's rows
# digests      a hash of each fold's rows
# kept         the share of each fold's candidates that the purge and the embargo left
#
# These are what the folds are judged by, and `read_labelled_folds()` fills them in:
#
# timeline        their labels, purge and embargo
# series, groups  each row's, in the user's order; `series` may be FALSE
# binding         the columns that those came from
# meets_frame     whether they are judged on a data frame, their own or one that was given
# censor          what folds made from this set do with labels that run into their test rows
# outcome         what `read_outcome()` gives
new_fold_set <- function(
  train,
  test,
  id = default_ids(length(test)),
  keys = NULL,
  provenance = NULL,
  numbers = NULL,
  plan = NULL,
  data = NULL,
  n = provenance$n,
  inner = NULL,
  workflow = NULL,
  is_derived = FALSE,
  digests = NULL,
  kept = NULL,
  timeline = NULL,
  series = NULL,
  groups = NULL,
  binding = NULL,
  meets_frame = FALSE,
  censor = NULL,
  outcome = NULL
) {
  mget(names(formals()))
}

with_labels <- function(set, timeline, groups = NULL, series = NULL, binding = new_binding()) {
  set[c("timeline", "series", "groups", "binding")] <- list(timeline, series, groups, binding)
  set
}

# The column or the code that each argument of a labelled set came from, as text.
label_sources <- function(set) source_names(set$binding$sources, set$series)

# Checks every row number against `n` rows, and writes out each side that stands for "all other
# rows".
complete_rows <- function(set, n, call) {
  for (side in c("test", "train")) {
    given <- which(lengths(set[[side]]) > 0)
    name <- function(i) paste("The", side, "rows of", encodeString(set$id[[given[[i]]]]))
    check_row_numbers(set[[side]][given], n %||% max_rows, name, call)
  }
  for (side in c("test", "train")) {
    for (i in which(lengths(set[[side]]) == 0)) {
      other <- set[[setdiff(c("test", "train"), side)]][[i]]
      set[[side]][[i]] <- if (is.null(set[[side]][[i]])) other_rows(other, n, call) else integer()
    }
  }
  set["n"] <- list(n)
  set
}

other_rows <- function(rows, n, call) {
  if (is.null(n) || is.null(rows)) {
    stop_input(
      "A fold gives only one side, and the number of rows is not known.",
      i = "Give {.arg data}, or both {.field train} and {.field test}.",
      call = call
    )
  }
  which(tabulate(rows, n) == 0)
}

slice_set <- function(set, i) {
  for (field in c("train", "test", "id", "numbers", "keys", "inner")) {
    if (!is.null(set[[field]])) set[[field]] <- vctrs::vec_slice(set[[field]], i)
  }
  set
}

# The folds at positions `i`, counted through all the sets.
slice_sets <- function(sets, i) {
  sizes <- set_sizes(sets)
  offsets <- cumsum(sizes) - sizes
  sliced <- Map(
    function(set, offset, size) slice_set(set, i[i > offset & i <= offset + size] - offset),
    sets,
    offsets,
    sizes
  )
  sliced[set_sizes(sliced) > 0]
}

set_sizes <- function(sets) vapply(sets, function(set) length(set$id), 1L)

# The one set of `sets`, for functions that cannot mix folds of different data.
only_set <- function(sets, call) {
  if (length(sets) > 1) {
    stop_input(
      "{.arg folds} mixes folds from different calls or data.",
      i = "Give one set of folds at a time.",
      call = call
    )
  }
  sets[[1]]
}

bind_set_tables <- function(frames, call) {
  if (length(frames) == 1) {
    return(frames[[1]])
  }
  rlang::try_fetch(
    vctrs::vec_rbind(!!!frames),
    vctrs_error = function(error) {
      stop_input(
        "{.arg folds} mixes folds whose times or groups are of different classes.",
        i = "Give {.arg prediction_times}, or one set of folds at a time.",
        call = call,
        parent = NA
      )
    }
  )
}

# A set with its rows as they now are, sorted, for handing on as row numbers of `n` rows.
current_rows <- function(set, n, call) {
  check_uncensored(set, call)
  set <- complete_rows(set, n, call)
  provenance <- set$provenance
  numbers <- set$numbers
  if (is.null(provenance$labels)) {
    numbers <- seq_along(set$id)
    provenance <- new_provenance("Folds made elsewhere", length(set$id), n, ids = set$id)
  }
  set[c("train", "test")] <- lapply(set[c("train", "test")], ascending)
  set[c("numbers", "provenance")] <- list(numbers, provenance)
  set
}

ascending <- function(vectors) {
  plain <- !are_derived(vectors)
  vectors[plain] <- lapply(vectors[plain], function(rows) {
    sort.int(as.integer(rows), method = "radix")
  })
  vectors
}

given_ids <- function(ids) if (!is.null(ids) && all(nzchar(ids) & !is.na(ids))) ids

prefix_ids <- function(sets, prefix) {
  lapply(sets, function(set) {
    set[c("id", "keys")] <- list(paste(prefix, set$id, sep = "/"), NULL)
    set
  })
}
