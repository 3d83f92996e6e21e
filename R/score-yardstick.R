# Calls yardstick's metrics on predictions.

probability_columns <- function(truth) paste0(".pred_", levels(truth))

metric_columns <- function(metric, name, truth, call) {
  kind <- class(metric)[[1]]
  suits <- if (inherits(truth, "Surv")) {
    "survival"
  } else if (is.factor(truth)) {
    "class|prob"
  } else {
    "numeric|quantile"
  }
  columns <- switch(
    kind,
    class_metric = ".pred_class",
    prob_metric = ,
    ordered_prob_metric = probability_columns(truth),
    static_survival_metric = ".pred_time",
    linear_pred_survival_metric = ".pred_linear_pred",
    quantile_metric = ".pred_quantile",
    ".pred"
  )
  if (!grepl(suits, kind)) {
    stop_input(
      "{name} cannot score an outcome that is {describe(truth)}.",
      i = if (is_plain_number(truth)) "Make an outcome of classes a factor.",
      call = call
    )
  }
  columns
}

# What the metric needs of one model's predictions. A fairness metric also needs the column of the
# data that it compares groups by.
scorer_columns <- function(frame, scorer, x, call) {
  by <- attr(scorer$metric, "by")
  absent <- c(setdiff(scorer$columns, names(frame)), setdiff(by, names(x$data)))
  if (length(absent) > 0) {
    stop_input(
      "{scorer$measure$name} needs {.field {absent}}, which the predictions of {.arg x} lack.",
      i = if (is.null(x$tuned)) {
        "Give {.fn as_predictions} an {.arg estimate} of the kind that this metric takes."
      } else {
        "tune saves only what its {.arg metrics} need, so add this one to them."
      },
      call = call
    )
  }
  frame <- frame[c(".forecast", scorer$columns)]
  for (column in by) {
    frame[[column]] <- x$data[[column]][source_rows(x$row_of)[frame$.forecast]]
  }
  if (!is.null(scorer[["eval_time"]])) {
    curves <- vctrs::list_unchop(frame$.pred)
    curves <- vctrs::vec_slice(curves, curves$.eval_time == scorer$eval_time)
    if (nrow(curves) != nrow(frame)) {
      stop_input("Each survival curve must have the time {scorer$eval_time} once.", call = call)
    }
    frame$.pred <- vctrs::vec_chop(curves)
  }
  frame
}

# Calls a metric set as tune does. `columns` are the predictions that its metrics take.
apply_metrics <- function(metrics, frame, outcome, columns, event) {
  dots <- if (is.list(frame[[".pred"]])) intersect(columns, ".pred")
  options <- NULL
  if (is.factor(frame[[outcome]])) {
    dots <- intersect(columns, probability_columns(frame[[outcome]]))
    options <- list(event_level = event)
  }
  named <- compact(list(
    truth = outcome,
    estimate = Find(nzchar, setdiff(columns, dots)),
    case_weights = Find(nzchar, intersect(".case_weights", names(frame)))
  ))
  rlang::inject(metrics(frame, !!!rlang::syms(named), !!!rlang::syms(dots), !!!options))
}

# A function that gives the metric of a frame of predictions. `truth` is the outcome.
frame_scorer <- function(scorer, truth, call) {
  metrics <- yardstick::metric_set(metric = scorer$metric)
  score <- function(frame, columns) {
    rlang::try_fetch(
      suppressWarnings(apply_metrics(metrics, frame, ".truth", columns, scorer$event)$.estimate),
      error = function(error) {
        stop_input(
          "{scorer$measure$name} failed on these predictions.",
          call = call,
          parent = error
        )
      }
    )
  }
  columns <- scorer$columns
  if (length(columns) == 2 && !inherits(scorer$metric, "ordered_prob_metric")) {
    # Of two probabilities a metric takes only its event's, and a tweaked metric does not say which
    # that is. It is the one with which nearly perfect predictions score better.
    perfect <- vctrs::data_frame(.truth = truth)
    perfect[columns] <- as.data.frame(class_indicators(truth) * 0.8 + 0.1)
    lead <- score(perfect, columns[[2]]) - score(perfect, columns[[1]])
    columns <- columns[[1 + isTRUE(if (scorer$measure$is_lower) lead < 0 else lead > 0)]]
  }
  function(frame) score(frame, columns)
}

class_indicators <- function(truth) outer(as.integer(truth), seq_len(nlevels(truth)), `==`)

# tune does not record its event level, but only one of the two gives the metrics that it saved.
tuned_event <- function(results) {
  outcome <- attr(results, "outcomes")
  for (i in utils::head(which(lengths(results$.predictions) > 0), 5)) {
    frame <- results$.predictions[[i]]
    config <- frame$.config[[1]]
    frame <- vctrs::vec_slice(frame, frame$.config %in% config)
    saved <- vctrs::vec_slice(results$.metrics[[i]], results$.metrics[[i]]$.config %in% config)
    is_saved <- function(level) {
      own <- paste0(".pred_", levels(frame[[outcome]])[[level]])
      columns <- intersect(c(".pred_class", own), names(frame))
      event <- c("first", "second")[[level]]
      found <- suppressWarnings(apply_metrics(
        attr(results, "metrics"),
        frame,
        outcome,
        columns,
        event
      ))
      isTRUE(all.equal(found$.estimate, saved$.estimate[match(found$.metric, saved$.metric)]))
    }
    matches <- vapply(1:2, is_saved, NA)
    if (sum(matches) == 1) {
      return(c("first", "second")[matches])
    }
  }
  "first"
}
