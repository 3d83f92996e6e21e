check_no_dots <- function(..., call) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- rlang::names2(rlang::enquos(..., .ignore_empty = "none"))
  own <- names(formals(sys.function(sys.parent())))
  meant <- unlist(lapply(synonyms, function(names) {
    if (any(given %in% names)) utils::head(intersect(names, own), 1)
  }))
  stop_input(
    "{.arg ...} must be empty.",
    x = if (any(nzchar(given))) "Unknown argument{?s}: {.arg {given[nzchar(given)]}}.",
    i = if (length(meant) > 0) {
      "Here {cli::qty(meant)}{?that is/those are} called {.arg {meant}}."
    } else {
      "Arguments after {.arg ...} must be named in full. Check their spelling."
    },
    i = if ("prop" %in% given && "test_size" %in% own) "{.arg test_size} is {.code 1 - prop}.",
    call = call
  )
}

# What our functions, rsample, caret and scikit-learn call one thing. Ours come first.
synonyms <- list(
  c("purge", "gap", "purge_horizon"),
  c("n_groups", "n_splits", "v", "k", "number", "folds", "n_folds", "nfolds"),
  c("test_size", "test", "prop", "assess", "assess_stop"),
  c("train", "initial", "lookback", "train_size", "max_train_size"),
  c("step", "skip"),
  c("groups", "group"),
  c("series", "key", "by"),
  c("prediction_times", "index", "time", "times", "date", "pred_times"),
  c("evaluation_times", "label_end", "eval_times", "t1")
)

# `args` names arguments of the function that calls this.
check_given <- function(args, call) {
  for (arg in args) {
    if (eval(base::call("missing", as.name(arg)), parent.frame())) {
      stop_input("{.arg {arg}} is missing, and has no default.", call = call)
    }
  }
}

check_count <- function(x, arg, call, least = 1, most = max_rows, why = NULL) {
  if (!is_number(x) || x != trunc(x) || x < least || x > most) {
    stop_input(
      "{.arg {arg}} must be a whole number from {least} to {big_number(most)}, not {describe(x)}.",
      i = why,
      call = call
    )
  }
}

check_number <- function(x, arg, call, holds = TRUE, what = "a finite number") {
  if (!is_number(x) || !holds) {
    stop_input("{.arg {arg}} must be {what}, not {describe(x)}.", call = call)
  }
}

# rlang cannot describe text that is not valid in its encoding.
printable <- function(x) if (is.character(x)) encodeString(x) else x

check_flag <- function(x, arg, call) {
  rlang::check_bool(printable(x), arg = arg, call = call, class = input_class)
}

match_choice <- function(x, choices, arg, call) {
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  if (!rlang::is_string(x, choices)) {
    stop_input("{.arg {arg}} must be {.or {.val {choices}}}, not {describe(x)}.", call = call)
  }
  x
}

check_fold_limit <- function(n_folds, way_out, call) {
  if (n_folds > max_folds) {
    stop_input(
      "These settings give more than the limit of {big_number(max_folds)} folds.",
      i = way_out,
      call = call
    )
  }
}

check_data_frame <- function(data, call) {
  rlang::check_data_frame(printable(data), arg = "data", call = call, class = input_class)
}

# `vectors` is a list. `name(i)` says, in a message, what its element i is.
check_row_numbers <- function(vectors, n, name, call, hint = NULL) {
  i <- first_invalid(vectors, n, call)
  if (i == 0) {
    return(invisible())
  }
  rows <- vectors[[i]]
  if (!is.numeric(rows) || is.object(rows)) {
    stop_input(
      "{name(i)} must be row numbers, not {describe(rows)}.",
      i = if (is.logical(rows)) "Use {.fn which} on a logical vector.",
      call = call
    )
  }
  stop_input(
    "{name(i)} must be whole numbers from 1 to {big_number(n)}.",
    x = "Found: {first_few(rows[is.na(rows) | rows < 1 | rows > n | rows != trunc(rows)])}.",
    i = hint %||% "Row numbers count from 1, in the rows of the data or times given.",
    call = call
  )
}

check_string <- function(x, arg, call) {
  rlang::check_string(x, arg = arg, call = call, class = input_class)
}

check_optional_function <- function(x, arg, call) {
  if (!is.null(x) && !is.function(x)) {
    stop_input("{.arg {arg}} must be a function or `NULL`, not {describe(x)}.", call = call)
  }
}

check_length <- function(x, n, arg, call) {
  if (length(x) != n) {
    stop_input(
      "{.arg {arg}} must have a value for each of the {count_of(n, 'row')}, not {length(x)}.",
      i = "Folds of a data frame refer to their own rows of it, so naming a column is safest.",
      call = call
    )
  }
}
