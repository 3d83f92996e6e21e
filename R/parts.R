# Folds over the same rows.
#
# train, test  a vector of row numbers for each fold; NULL stands for all other rows
# id           a label for each fold; `keys` has rsample's id columns if there are several
# provenance   what our own folds remember, and `numbers`, which of its folds these are
# plan         what derives them, if we made them
# data, n      the data frame and the row count, where the folds know them
# inner        for nested folds, the inner resamples of each
# workflow     for tune results, see `new_saved_workflow()`
new_part <- function(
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
  workflow = NULL
) {
  list(
    train = train,
    test = test,
    id = id,
    keys = keys,
    provenance = provenance,
    numbers = numbers,
    plan = plan,
    data = data,
    n = n,
    inner = inner,
    workflow = workflow
  )
}

# A whole part, with what to judge it by.
#
# timeline        its labels and margins
# series, groups  each row's, in the user's order; `series` may be FALSE
# binding         where those came from, and `sources`, the same in words by argument
# outcome         see `new_outcome()`
new_judged_part <- function(
  part,
  timeline,
  groups = NULL,
  series = NULL,
  binding = new_binding(),
  outcome = NULL
) {
  judged <- list(
    timeline = timeline,
    series = series,
    groups = groups,
    binding = binding,
    sources = source_names(binding$sources, series),
    outcome = outcome
  )
  c(part, judged)
}

source_names <- function(sources, series = NULL) {
  names <- lapply(sources, function(source) {
    code <- source$column %||% source$code %||% "values given as a vector"
    if (rlang::is_string(code)) code else deparse(code, width.cutoff = 500L)[[1]]
  })
  if (isFALSE(series)) {
    names$series <- "FALSE"
  }
  names
}

# Checks every row number against `n` rows, and writes out "all other rows".
complete_part <- function(part, n, call) {
  for (side in c("test", "train")) {
    given <- which(lengths(part[[side]]) > 0)
    name <- function(i) paste("The", side, "rows of", encodeString(part$id[[given[[i]]]]))
    check_row_numbers(part[[side]][given], n %||% max_rows, name, call)
  }
  for (side in c("test", "train")) {
    for (i in which(lengths(part[[side]]) == 0)) {
      other <- part[[setdiff(c("test", "train"), side)]][[i]]
      part[[side]][[i]] <- if (is.null(part[[side]][[i]])) other_rows(other, n, call) else integer()
    }
  }
  part["n"] <- list(n)
  part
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

slice_part <- function(part, i) {
  for (field in c("train", "test", "id", "numbers", "keys", "inner")) {
    if (!is.null(part[[field]])) part[[field]] <- vctrs::vec_slice(part[[field]], i)
  }
  part
}

# The folds at positions `i`, counted through all parts.
slice_parts <- function(parts, i) {
  sizes <- part_sizes(parts)
  offsets <- cumsum(sizes) - sizes
  sliced <- Map(
    function(part, offset, size) slice_part(part, i[i > offset & i <= offset + size] - offset),
    parts,
    offsets,
    sizes
  )
  sliced[part_sizes(sliced) > 0]
}

part_sizes <- function(parts) vapply(parts, function(part) length(part$id), 1L)

# For functions whose result has one set of rows.
only_part <- function(parts, call) {
  if (length(parts) > 1) {
    stop_input(
      "{.arg folds} mixes folds from different calls or data.",
      i = "Give one set of folds at a time.",
      call = call
    )
  }
  parts[[1]]
}

bind_parts <- function(frames, call) {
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

# A part's folds as they now are, for `n` rows.
held_folds <- function(part, n, call) {
  part <- complete_part(part, n, call)
  provenance <- part$provenance
  numbers <- part$numbers
  if (is.null(provenance$labels)) {
    numbers <- seq_along(part$id)
    provenance <- new_provenance("Folds made elsewhere", length(part$id), n, ids = part$id)
  }
  new_fold_set(ascending(part$train), ascending(part$test), numbers, provenance, part$plan)
}

ascending <- function(vectors) {
  plain <- !are_derived(vectors)
  vectors[plain] <- lapply(vectors[plain], function(rows) {
    sort.int(as.integer(rows), method = "radix")
  })
  vectors
}

given_ids <- function(ids) if (!is.null(ids) && all(nzchar(ids) & !is.na(ids))) ids

prefix_ids <- function(parts, prefix) {
  lapply(parts, function(part) {
    part[c("id", "keys")] <- list(paste(prefix, part$id, sep = "/"), NULL)
    part
  })
}
