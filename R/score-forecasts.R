# Matches several models' predictions, whichever tool made them, and turns them into scored rows.
# A "forecast" is what is predicted: one time, series and label end.

# The forecasts that all models share.
#
# frames  for each model, its predictions under tune's names, in the order of the forecasts, whose
#         numbers are `.forecast`. A forecast that several folds test has several predictions
# rows    for each forecast, what `new_scored()` asks for, and its `truth` and any case `weight`
# data    the user's data, and `row_of`, the forecast of each of its rows, or NA
# unit    "bar", or "row" if there are no times
# notes   lines that say what was left out
# tuned   the tune results, if that is where they came from
new_forecasts <- function(frames, rows, data, row_of, unit, notes, tuned) {
  structure(mget(names(formals())), class = "purgefold_predictions")
}

# Each of `frames` has a model's predictions with their `.truth` and `.forecast`, a number that
# rises with time. `ids` has that number for each row of `data`, and `rows` describes those rows.
match_forecasts <- function(frames, rows, data, ids, call, unit = "bar", tuned = NULL) {
  n <- max(ids, vapply(frames, function(frame) max(frame$.forecast), 1))
  has_truth <- logical(n)
  is_listed <- logical(n)
  for (frame in frames) {
    is_listed[frame$.forecast] <- TRUE
    has_truth[frame$.forecast[!is.na(frame$.truth)]] <- TRUE
  }
  is_predicted <- lapply(frames, predicted_forecasts, n)
  is_kept <- vapply(is_predicted, any, NA)
  if (!any(is_kept)) {
    stop_input("Every prediction is missing, or its outcome is.", call = call)
  }
  warn_left_out(names(frames)[!is_kept], "no predictions")
  is_shared <- Reduce(`&`, is_predicted[is_kept], tabulate(ids, n) > 0)
  lacking <- sum(has_truth) - vapply(is_predicted[is_kept], sum, 1)
  if (!any(is_shared)) {
    stop_input(
      "No forecast has a prediction from every model.",
      x = "Of {big_number(sum(has_truth))}, {lacking_counts(lacking)}.",
      i = "Forecasts are matched by time, series and label end. Check that the models state those
           in the same way, or leave out a model with a short history.",
      call = call
    )
  }
  numbers <- replace(cumsum(is_shared), !is_shared, NA)
  frames <- lapply(frames[is_kept], function(frame) {
    frame$.forecast <- numbers[frame$.forecast]
    vctrs::vec_slice(frame, order(frame$.forecast, na.last = NA, method = "radix"))
  })
  row_of <- numbers[ids]
  source <- source_rows(row_of)
  rows <- vctrs::vec_slice(rows, source)
  rows$truth <- agreed_values(frames, ".truth", source, call)
  rows$weight <- agreed_values(frames, ".case_weights", source, call)
  notes <- c(
    left_out_note(sum(is_listed & !has_truth), "with no outcome"),
    left_out_note(
      sum(has_truth & !is_shared),
      "that not all models have:",
      lacking_counts(lacking)
    ),
    if (!is.null(rows[["weight"]])) "Every model is scored with the same case weights"
  )
  frames <- lapply(frames, function(frame) frame[!names(frame) %in% c(".truth", ".case_weights")])
  new_forecasts(frames, rows, data, row_of, unit, notes, tuned)
}

# For each of `n` forecasts, whether `frame` has it, with nothing missing.
predicted_forecasts <- function(frame, n) {
  is_predicted <- logical(n)
  is_predicted[frame$.forecast] <- TRUE
  for (column in frame) {
    is_missing <- if (is.list(column)) vapply(column, is_missing_curve, NA) else is.na(column)
    is_predicted[frame$.forecast[is_missing]] <- FALSE
  }
  is_predicted
}

is_missing_curve <- function(x) is.null(x) || (is.data.frame(x) && anyNA(x[[".pred_survival"]]))

lacking_counts <- function(lacking) {
  lacking <- sort(lacking[lacking > 0], decreasing = TRUE)
  first_few(paste(shorten(names(lacking), 40), "lacks", big_number(lacking)), 3)
}

left_out_note <- function(n, ...) if (n > 0) paste("Left out:", count_of(n, "forecast"), ...)

warn_left_out <- function(models, why) {
  if (length(models) > 0) {
    warn_purgefold("Left out {count_of(length(models), 'model')} with {why}: {first_few(models)}.")
  }
}

# Each forecast's value of `column`, on which all the models that have that column must agree. NULL
# if none has. `source` has a row of the data for each forecast.
agreed_values <- function(frames, column, source, call) {
  frames <- Filter(function(frame) column %in% names(frame), frames)
  if (length(frames) == 0) {
    return(NULL)
  }
  lines <- cumsum(tabulate(frames[[1]]$.forecast))
  agreed <- vctrs::vec_slice(frames[[1]][[column]], lines)
  for (i in seq_along(frames)) {
    forecasts <- frames[[i]]$.forecast
    is_odd <- differs(frames[[i]][[column]], vctrs::vec_slice(agreed, forecasts))
    if (any(is_odd)) {
      stop_disagreement(unique(names(frames)[c(1, i)]), column, source[forecasts[is_odd]], call)
    }
  }
  agreed
}

# A file or a tool that keeps single precision changes a number's seventh digit.
differs <- function(x, y) {
  if (identical(x, y)) {
    return(FALSE)
  }
  if (is.factor(x) || is.factor(y)) {
    return(as.character(x) != as.character(y) | !identical(levels(x), levels(y)))
  }
  if (NCOL(x) != NCOL(y)) {
    return(TRUE)
  }
  x <- as.matrix(unclass(x))
  y <- as.matrix(unclass(y))
  near_zero <- 1e-12 * max(abs(y[is.finite(y)]), 0)
  rowSums(x != y & abs(x - y) > 1e-6 * pmin(abs(x), abs(y)) + near_zero) > 0
}

stop_disagreement <- function(models, column, rows, call) {
  is_truth <- column == ".truth"
  stop_input(
    "{.val {models}} {?has/have} different {if (is_truth) 'outcomes' else 'case weights'} for the
     same forecasts, as in the data's {in_rows(unique(rows))}.",
    i = if (is_truth) {
      "Models must be scored on the same outcome. Undo any transformation, such as a logarithm, and
       check that the times and series are those of the outcome."
    } else {
      "Fit them with the same frequency weights, or with none."
    },
    call = call
  )
}

score_forecasts <- function(x, metric, benchmark, call) {
  rlang::check_installed("yardstick", "to score predictions.")
  scorer <- read_metric(metric, x, call)
  frames <- lapply(x$frames, scorer_columns, scorer, x, call)
  models <- names(frames)
  rows <- x$rows
  is_class <- identical(scorer$columns, ".pred_class") &&
    rlang::is_string(benchmark, setdiff(levels(rows$truth), models))
  if (is_class) {
    benchmark <- factor(benchmark)
  }
  if (is_series(benchmark)) {
    frames <- c(frames, list(benchmark_frame(benchmark, frames[[1]], x$row_of, scorer, call)))
  }
  takers <- lapply(frames, forecast_taker, nrow(rows))
  new_scored(
    models,
    benchmark_column(benchmark, models, call),
    scorer$measure,
    rows[setdiff(names(rows), c("truth", "weight"))],
    weigh = function(at) forecast_weights(vctrs::vec_slice(rows, at), scorer, call),
    score = function(at, weights, units) {
      shared <- vctrs::data_frame(
        .truth = vctrs::vec_slice(rows$truth, at),
        .bar = rows$bar[at],
        .weight = weights,
        .unit = units$index
      )
      score_frames(takers, at, shared, units, scorer, call)
    },
    data = x$data,
    row_of = x$row_of,
    unit = x$unit,
    notes = x$notes,
    call = call
  )
}

# A function that gives a model's predictions of the forecasts `at`, beside the columns that all
# models have `shared`. The predictions of one forecast divide its weight, and `.fit` counts them.
forecast_taker <- function(frame, n) {
  repeats <- if (nrow(frame) > n) tabulate(frame$.forecast)
  firsts <- cumsum(repeats) - repeats + 1L
  frame$.forecast <- NULL
  function(at, shared) {
    if (!is.null(repeats)) {
      counts <- repeats[at]
      shared$.weight <- shared$.weight / counts
      shared <- vctrs::vec_rep_each(shared, counts)
      shared$.fit <- sequence(counts)
      at <- sequence(counts, firsts[at])
    }
    vctrs::new_data_frame(c(vctrs::vec_slice(frame, at), shared))
  }
}

# The benchmark as one more model like `frame`, from a prediction for each row of the data.
benchmark_frame <- function(benchmark, frame, row_of, scorer, call) {
  columns <- scorer$columns
  like <- frame[[columns[[1]]]]
  check_benchmark_values(benchmark, like, length(row_of), scorer, call)
  source <- source_rows(row_of)
  values <- if (is.factor(like)) factor(benchmark, levels(like)) else as.double(benchmark)
  values <- if (length(values) == 1) rep(values, length(source)) else values[source]
  frame <- vctrs::vec_slice(frame, cumsum(tabulate(frame$.forecast)))
  is_wrong <- !is.finite(unclass(values))
  if (length(columns) == 2) {
    is_wrong <- is_wrong | values < 0 | values > 1
    frame[[columns[[2]]]] <- 1 - values
  }
  if (any(is_wrong)) {
    stop_input(
      "{.arg benchmark} is missing or out of range in tested {in_rows(source[is_wrong])}.",
      i = "It stands in for {.field {columns[[1]]}}.",
      call = call
    )
  }
  frame[[columns[[1]]]] <- values
  frame
}

check_benchmark_values <- function(benchmark, like, n, scorer, call) {
  if (length(scorer$columns) > 2 || is.list(like)) {
    stop_input(
      "For {scorer$measure$name}, {.arg benchmark} must be the name of a model.",
      i = "Fit the benchmark as one more model.",
      call = call
    )
  }
  is_alike <- if (is.factor(like)) {
    is.factor(benchmark) || is.character(benchmark)
  } else {
    is.numeric(benchmark)
  }
  if (!is_alike || NCOL(benchmark) != 1 || !length(benchmark) %in% c(1, n)) {
    stop_input(
      "{.arg benchmark} must be the name of a model, or predictions like
       {.field {scorer$columns[[1]]}}: one for each of the data's {count_of(n, 'row')}, or one for
       all.",
      x = "It is {describe(benchmark)}, of length {length(benchmark)}.",
      call = call
    )
  }
}
