# A yardstick metric, and each bar's part in it: by formula for the common metrics, and by the
# jackknife for all others.

# The jackknife scores each model once for each block of each fold.
most_jackknife_blocks <- 48

# metric     the yardstick function, and `measure`, what the result says of it
# outcome    the name of the outcome's column, and `columns`, those of the predictions it takes
# formula    a function of a frame and its lines' weights, whose weighted mean is the score; or NULL
# event      yardstick's event level, and `eval_time`, the time at which survival is judged
new_scorer <- function(metric, measure, outcome, columns, formula, event, eval_time) {
  list(
    metric = metric,
    measure = measure,
    outcome = outcome,
    columns = columns,
    formula = formula,
    event = event,
    eval_time = eval_time
  )
}

# `frame` has one model's predictions.
read_metric <- function(metric, results, frame, call) {
  tuned <- attr(attr(results, "metrics"), "metrics")
  metric <- find_metric(metric, tuned, call)
  name <- names(metric)
  metric <- metric[[1]]
  direction <- attr(metric, "direction")
  if (!isTRUE(direction %in% c("minimize", "maximize"))) {
    stop_input(
      "{name} is best at zero, so neither lower nor higher is better.",
      i = "Give another {.arg metric}, such as {.code yardstick::mae}.",
      call = call
    )
  }
  outcome <- attr(results, "outcomes")
  truth <- frame[[outcome]]
  columns <- metric_columns(metric, name, truth, call)
  eval_time <- if (inherits(metric, "dynamic_survival_metric")) {
    attr(results, "eval_time_target") %||% attr(results, "eval_time")[1]
  }
  formula <- metric_formula(metric, truth, eval_time)
  event <- "first"
  if (is.null(formula) && nlevels(truth) == 2) {
    event <- tuned_event(results, outcome)
    is_tweaked <- "event_level" %in% attr(metric, "static")
    name <- paste0(
      name,
      if (!is_tweaked) paste0(" (event: ", levels(truth)[[1 + (event == "second")]], ")")
    )
  }
  measure <- new_measure(
    paste0(name, if (!is.null(eval_time)) paste(" at time", format(eval_time))),
    direction == "minimize",
    attr(metric, "range") %||% c(-Inf, Inf),
    if (identical(metric, yardstick::rmse)) sqrt else identity
  )
  new_scorer(metric, measure, outcome, columns, formula, event, eval_time)
}

# A named list of one metric.
find_metric <- function(metric, tuned, call) {
  if (is.null(metric) && length(tuned) > 0) {
    return(tuned[1])
  }
  if (inherits(metric, "metric_set") && length(attr(metric, "metrics")) == 1) {
    return(attr(metric, "metrics"))
  }
  exports <- mget(sort(getNamespaceExports("yardstick")), asNamespace("yardstick"), inherits = TRUE)
  known <- c(tuned, Filter(function(export) inherits(export, "metric"), exports))
  if (rlang::is_string(metric, names(known))) {
    return(known[metric])
  }
  if (!inherits(metric, "metric")) {
    stop_input(
      "{.arg metric} must be one yardstick metric or its name, not {describe(metric)}.",
      i = "These were tuned: {first_few(names(tuned))}.",
      call = call
    )
  }
  found <- Position(function(other) identical(other, metric), known)
  if (is.na(found)) list(metric = metric) else known[found]
}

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
    ordered_prob_metric = paste0(".pred_", levels(truth)),
    static_survival_metric = ".pred_time",
    linear_pred_survival_metric = ".pred_linear_pred",
    quantile_metric = ".pred_quantile",
    ".pred"
  )
  if (!grepl(suits, kind)) {
    stop_input("{name} cannot score an outcome that is {describe(truth)}.", call = call)
  }
  columns
}

# What scoring needs of one model's predictions, with the outcome as `.truth`.
scorer_columns <- function(frame, scorer, call) {
  absent <- setdiff(c(scorer$outcome, scorer$columns), names(frame))
  if (length(absent) > 0) {
    stop_input(
      "{scorer$measure$name} needs {.field {absent}}, which the predictions of {.arg x} lack.",
      i = "tune saves only what its {.arg metrics} need, so add this one to them.",
      call = call
    )
  }
  kept <- frame[intersect(c(".row", ".fold", scorer$columns, ".case_weights"), names(frame))]
  kept$.truth <- frame[[scorer$outcome]]
  if (!is.null(scorer$eval_time)) {
    times <- vctrs::list_unchop(kept$.pred)
    times <- vctrs::vec_slice(times, times$.eval_time == scorer$eval_time)
    kept$.pred <- vctrs::vec_chop(times)
  }
  kept
}

metric_formula <- function(metric, truth, eval_time) {
  formulas <- list(
    rmse = function(frame, ...) (frame$.truth - frame$.pred)^2,
    mse = function(frame, ...) (frame$.truth - frame$.pred)^2,
    mae = function(frame, ...) abs(frame$.truth - frame$.pred),
    mape = function(frame, ...) 100 * abs(1 - frame$.pred / frame$.truth),
    accuracy = function(frame, ...) as.integer(frame$.truth) == as.integer(frame$.pred_class),
    brier_class = function(frame, ...) {
      rowSums((class_probabilities(frame) - is_class(frame))^2) / 2
    },
    mn_log_loss = function(frame, ...) {
      least <- .Machine$double.eps
      -log(pmin(pmax(rowSums(class_probabilities(frame) * is_class(frame)), least), 1 - least))
    },
    brier_survival = function(frame, ...) survival_brier_terms(frame, eval_time),
    roc_auc = if (nlevels(truth) == 2) auc_terms
  )
  is_it <- function(name) identical(metric, asNamespace("yardstick")[[name]])
  found <- Find(is_it, names(formulas))
  if (!is.null(found)) formulas[[found]]
}

class_probabilities <- function(frame) as.matrix(frame[paste0(".pred_", levels(frame$.truth))])

is_class <- function(frame) outer(as.integer(frame$.truth), seq_len(nlevels(frame$.truth)), `==`)

# Each line's share of its fold's AUC, plus its influence on that. A fold of one class says nothing.
auc_terms <- function(frame, weights) {
  is_event <- as.integer(frame$.truth) == 1
  scores <- frame[[paste0(".pred_", levels(frame$.truth)[[1]])]]
  emphasis <- auc_emphasis(frame, weights)
  terms <- double(length(scores))
  for (lines in scored_folds(frame)) {
    class <- is_event[lines] + 1L
    own <- weights[lines] / sum(weights[lines])
    placed <- placements(scores[lines], is_event[lines], own)
    events <- sum(own[class == 2])
    auc <- sum((placed * own)[class == 2]) / events
    counts <- tabulate(class, 2)
    scale <- sqrt(counts / pmax(counts - 1, 1)) / c(1 - events, events)
    influence <- (placed - auc) * scale[class]
    terms[lines] <- if (all(counts > 0)) auc * emphasis[lines] + influence else NA
  }
  replace(terms, is.na(terms), stats::weighted.mean(terms, weights, na.rm = TRUE))
}

# The rarer class holds most of the evidence on an AUC, so within a fold the classes swap weights.
auc_emphasis <- function(frame, weights) {
  class <- as.integer(frame$.truth)
  emphasis <- rep(1, length(class))
  for (lines in scored_folds(frame)) {
    totals <- vapply(1:2, function(level) sum(weights[lines][class[lines] == level]), 1)
    if (all(totals > 0)) emphasis[lines] <- (rev(totals) / totals)[class[lines]]
  }
  emphasis
}

# The lines that are scored together. Ranks and correlations across folds would compare different
# fits: a fold with many events leaves few to train on, so even a constant forecast scores badly.
# Only folds too small to score are pooled.
scored_folds <- function(frame) {
  folds <- vctrs::vec_group_loc(frame$.fold)$loc
  truth <- frame$.truth
  classes <- if (is.factor(truth)) droplevels(truth)
  evidence <- function(lines) {
    if (inherits(truth, "Surv")) {
      return(sum(unclass(truth)[lines, "status"]))
    }
    if (is.null(classes)) length(lines) / 2 else min(tabulate(classes[lines], nlevels(classes)))
  }
  if (stats::median(vapply(folds, evidence, 1)) >= 5) folds else list(seq_len(nrow(frame)))
}

# Rows censored before the time have no weight, and the others make up for them.
survival_brier_terms <- function(frame, eval_time) {
  predicted <- vctrs::list_unchop(frame$.pred)
  truth <- unclass(frame$.truth)
  survives <- truth[, "time"] > eval_time
  terms <- (survives - predicted$.pred_survival)^2 * predicted$.weight_censored
  replace(terms, is.na(terms) | !(survives | truth[, "status"] == 1), 0)
}

# Calls a metric set as tune does. `columns` are the predictions that its metrics take.
apply_metrics <- function(metrics, frame, outcome, columns, event) {
  dots <- if (is.list(frame[[".pred"]])) intersect(columns, ".pred")
  options <- NULL
  if (is.factor(frame[[outcome]])) {
    dots <- intersect(columns, paste0(".pred_", levels(frame[[outcome]])))
    options <- list(event_level = event)
  }
  named <- compact(list(
    truth = outcome,
    estimate = Find(nzchar, setdiff(columns, dots)),
    case_weights = Find(nzchar, intersect(".case_weights", names(frame)))
  ))
  rlang::inject(metrics(frame, !!!rlang::syms(named), !!!rlang::syms(dots), !!!options))
}

# tune does not record its event level, but only one of the two gives the metrics that it saved.
tuned_event <- function(results, outcome) {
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

# A function that scores a frame. `truth` is the outcome.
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
    # Of two probabilities a metric takes its event's, with which perfect predictions score better.
    perfect <- vctrs::data_frame(.truth = truth)
    perfect[columns] <- as.data.frame(is_class(perfect) * 0.8 + 0.1)
    lead <- score(perfect, columns[[2]]) - score(perfect, columns[[1]])
    columns <- columns[[1 + isTRUE(if (scorer$measure$is_lower) lead < 0 else lead > 0)]]
  }
  function(frame) score(frame, columns)
}

# The `new_scores()` of models whose `frames` have the same lines, in the order of their rows.
score_frames <- function(frames, units, scorer, block, call) {
  repeats <- vctrs::vec_run_sizes(frames[[1]]$.row)
  weights <- as.double(frames[[1]][[".case_weights"]] %||% 1) / rep.int(repeats, repeats)
  weights <- weights / sum(weights)
  n <- max(units$index)
  if (is.null(scorer$formula)) {
    count <- max(
      min(count_blocks(n, block, label_block(units$overlap)), n, most_jackknife_blocks),
      2
    )
    index <- rep.int(seq_len(count), even_sizes(n, count))[units$index]
  } else {
    index <- units$index
  }
  lines <- order(index, method = "radix")
  sizes <- tabulate(index)
  add_up <- function(terms) drop(run_sums(matrix((terms * weights)[lines]), sizes))
  parts_of <- if (is.null(scorer$formula)) {
    score <- frame_scorer(scorer, frames[[1]]$.truth, call)
    jackknife(score, scored_folds(frames[[1]]), index, weights)
  } else {
    function(frame) add_up(scorer$formula(frame, weights))
  }
  parts <- do.call(cbind, map_with_progress(frames, parts_of, "Scoring models"))
  emphasis <- if (identical(scorer$formula, auc_terms)) auc_emphasis(frames[[1]], weights) else 1
  new_scores(parts, add_up(emphasis), n, units$name, units$overlap)
}

# A block's part in a fold is its share of the fold's score, plus what that loses without it. A fold
# whose score is undefined takes the others' mean.
jackknife <- function(score, folds, blocks, weights) {
  fold_parts <- function(lines, frame) {
    own <- vctrs::vec_group_loc(blocks[lines])
    shares <- vapply(own$loc, function(i) sum(weights[lines[i]]), 1)
    whole <- score(vctrs::vec_slice(frame, lines))
    loss <- function(i) {
      if (is.na(whole) || nrow(own) == 1) 0 else whole - score(vctrs::vec_slice(frame, lines[-i]))
    }
    losses <- (sum(shares) - shares) * vapply(own$loc, loss, 1)
    losses[is.na(losses)] <- 0
    cbind(own$key, shares, shares * (whole - sum(losses) / sum(shares)) + losses)
  }
  function(frame) {
    found <- do.call(rbind, lapply(folds, fold_parts, frame))
    parts <- found[, 3]
    is_known <- !is.na(parts)
    parts[!is_known] <- found[!is_known, 2] * sum(parts[is_known]) / sum(found[is_known, 2])
    c(rowsum(parts, found[, 1]))
  }
}
