# Finds the metric that was asked for, and how to compute it.

# The scores of guessing. Pooling the folds pushes a model with no signal below them.
chance_scores <- list(
  roc_auc = 0.5,
  roc_auc_survival = 0.5,
  concordance_survival = 0.5,
  rsq = 0,
  ccc = 0,
  kap = 0,
  mcc = 0,
  j_index = 0,
  gain_capture = 0
)

# How to score the forecasts `x`: a list of
#
# metric     the yardstick function, or NULL for "rank_ic"
# measure    see `new_measure()`
# columns    the columns of predictions that it takes
# formula    one of `metric_formulas`, or NULL if it needs the jackknife
# event      yardstick's event level
# eval_time  the time at which a survival curve is judged
read_metric <- function(metric, x, call) {
  truth <- x$rows$truth
  if (identical(metric, "rank_ic")) {
    return(list(
      measure = new_measure("rank_ic", FALSE, c(-1, 1)),
      columns = metric_columns(yardstick::rsq, "rank_ic", truth, call),
      formula = rank_ic_terms
    ))
  }
  found <- find_metric(metric %||% default_metric(x, call), x, call)
  metric <- found[[1]]
  name <- names(found)
  scorer <- list(
    metric = metric,
    columns = metric_columns(metric, name, truth, call),
    formula = metric_formula(metric, truth),
    event = "first",
    eval_time = if (inherits(metric, "dynamic_survival_metric")) first_eval_time(x, call)
  )
  has_event <- is.null(scorer$formula) && nlevels(truth) == 2
  if (has_event && !"event_level" %in% attr(metric, "static")) {
    is_second <- any(vapply(x$tuned, tuned_event, "") == "second")
    scorer$event <- if (is_second) "second" else "first"
    name <- paste0(name, " (event: ", levels(truth)[[1 + is_second]], ")")
  }
  if (!is.null(scorer$eval_time)) {
    name <- paste(name, "at time", format(scorer$eval_time))
  }
  c(scorer, list(measure = metric_measure(found, name, call)))
}

metric_measure <- function(found, name, call) {
  metric <- found[[1]]
  direction <- attr(metric, "direction")
  if (!isTRUE(direction %in% c("minimize", "maximize"))) {
    stop_input(
      "{name} is best at zero, so neither lower nor higher is better.",
      i = "Give another {.arg metric}, such as {.code yardstick::mae}.",
      call = call
    )
  }
  if (identical(metric, yardstick::rsq)) {
    signed_square <- function(r) r * abs(r)
    return(new_measure("rsq with the correlation's sign", FALSE, c(-1, 1), signed_square, 0))
  }
  range <- attr(metric, "range") %||% c(-Inf, Inf)
  if (identical(metric, yardstick::rmse)) {
    return(new_measure(name, TRUE, c(0, Inf), sqrt))
  }
  new_measure(name, direction == "minimize", range, chance = chance_scores[[names(found)]])
}

default_metric <- function(x, call) {
  firsts <- unique(lapply(x$tuned, function(results) tuned_metrics(list(results))[[1]]))
  if (length(firsts) > 1) {
    stop_input("The models were tuned for different metrics, so give {.arg metric}.", call = call)
  }
  if (length(firsts) == 1) {
    return(firsts[[1]])
  }
  columns <- names(x$frames[[1]])
  if (inherits(x$rows$truth, "Surv")) {
    if (".pred" %in% columns) "brier_survival" else "concordance_survival"
  } else if (is.factor(x$rows$truth)) {
    if (all(probability_columns(x$rows$truth) %in% columns)) "brier_class" else "accuracy"
  } else {
    "rmse"
  }
}

tuned_metrics <- function(tuned) {
  sets <- lapply(unname(tuned), function(results) attr(attr(results, "metrics"), "metrics"))
  unique(unlist(sets))
}

# A list of one metric, with the name that `tune::collect_metrics()` would give it.
find_metric <- function(metric, x, call) {
  if (inherits(metric, "metric_set") && length(attr(metric, "metrics")) == 1) {
    metric <- attr(metric, "metrics")[[1]]
  }
  exports <- mget(getNamespaceExports("yardstick"), asNamespace("yardstick"), inherits = TRUE)
  exports <- Filter(function(export) inherits(export, "metric"), exports)
  named <- function(metric) {
    name <- Find(function(name) identical(exports[[name]], metric), names(exports))
    stats::setNames(list(metric), name %||% reported_name(metric, x))
  }
  if (inherits(metric, "metric")) {
    return(named(metric))
  }
  tuned <- unlist(lapply(tuned_metrics(x$tuned), named))
  known <- c(tuned, exports)
  if (!rlang::is_string(metric, names(known))) {
    stop_input(
      "{.arg metric} must be one yardstick metric, its name or {.val rank_ic}, not
       {describe(metric)}.",
      i = if (length(tuned) > 0) "These were tuned: {first_few(names(tuned))}.",
      call = call
    )
  }
  known[metric]
}

# A tweaked or home-made metric tells its name only in its result. If it fails on these few
# predictions, scoring will report why.
reported_name <- function(metric, x) {
  try_metric <- function() {
    scorer <- list(metric = metric, columns = metric_columns(metric, "", x$rows$truth, NULL))
    frame <- scorer_columns(utils::head(x$frames[[1]], 100), scorer, x, NULL)
    frame$.truth <- vctrs::vec_slice(x$rows$truth, frame$.forecast)
    columns <- if (length(scorer$columns) == 2) scorer$columns[[1]] else scorer$columns
    apply_metrics(yardstick::metric_set(metric), frame, ".truth", columns, "first")$.metric[[1]]
  }
  tryCatch(suppressWarnings(try_metric()), error = function(error) "the metric")
}

first_eval_time <- function(x, call) {
  if (is.null(x$tuned)) {
    return(x$frames[[1]][[".pred"]][[1]][[".eval_time"]][1])
  }
  first <- function(results) attr(results, "eval_time_target") %||% attr(results, "eval_time")[1]
  times <- unique(unlist(lapply(x$tuned, first)))
  if (length(times) > 1) {
    stop_input("The models must have the same first {.arg eval_time}, not {times}.", call = call)
  }
  times
}
