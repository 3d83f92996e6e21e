# Splits a metric of pooled predictions into each unit's part: by a formula for the common metrics,
# and by the jackknife for all others.

# The jackknife calls yardstick once for each model and block.
most_jackknife_blocks <- 48

# A formula gives a term for each prediction in a frame, whose weighted mean is the score. The term
# is the prediction's loss, or else the score plus the prediction's influence on it. The frame has
# the predictions, `.truth`, `.bar`, and `.weight`, which sums to 1.
metric_formula <- function(metric, truth) {
  formulas <- list(
    rmse = function(frame) (frame$.truth - frame$.pred)^2,
    mse = function(frame) (frame$.truth - frame$.pred)^2,
    mae = function(frame) abs(frame$.truth - frame$.pred),
    mape = function(frame) 100 * abs(1 - frame$.pred / frame$.truth),
    rsq = correlation_terms,
    accuracy = function(frame) as.integer(frame$.truth) == as.integer(frame$.pred_class),
    brier_class = function(frame) {
      rowSums((class_probabilities(frame) - class_indicators(frame$.truth))^2) / 2
    },
    mn_log_loss = function(frame) {
      least <- .Machine$double.eps
      own <- rowSums(class_probabilities(frame) * class_indicators(frame$.truth))
      -log(pmin(pmax(own, least), 1 - least))
    },
    brier_survival = survival_brier_terms,
    roc_auc = if (nlevels(truth) == 2) auc_terms
  )
  is_it <- function(name) identical(metric, asNamespace("yardstick")[[name]])
  found <- Find(is_it, names(formulas))
  if (!is.null(found)) formulas[[found]]
}

class_probabilities <- function(frame) as.matrix(frame[probability_columns(frame$.truth)])

# Pearson's correlation, which is 0 for a constant prediction. Only the result is squared for `rsq`.
correlation_terms <- function(frame) {
  standardise <- function(x) {
    centred <- x - sum(frame$.weight * x)
    if (min(x) == max(x)) 0 * x else centred / sqrt(sum(frame$.weight * centred^2))
  }
  x <- standardise(frame$.pred)
  y <- standardise(frame$.truth)
  r <- sum(frame$.weight * x * y)
  # The influence of the two spreads matters for a strong correlation. For a weak one it mostly
  # hides the few stretches that made it by luck, so it is phased in.
  x * y - min((r / 0.3)^2, 1) * r / 2 * (x^2 + y^2 - 2)
}

# A bar's terms average to its rank correlation. Where several folds test a bar, each one's
# predictions are ranked by themselves.
rank_ic_terms <- function(frame) {
  sections <- if (is.null(frame[[".fit"]])) {
    vctrs::vec_identify_runs(frame$.bar)
  } else {
    vctrs::vec_group_id(frame[c(".bar", ".fit")])
  }
  products <- standard_ranks(frame$.pred, sections) * standard_ranks(frame$.truth, sections)
  products * tabulate(sections)[sections]
}

# DeLong's influence of each prediction on the AUC. It is undefined without both classes.
auc_terms <- function(frame) {
  is_event <- as.integer(frame$.truth) == 1
  class <- is_event + 1L
  placed <- placements(frame[[probability_columns(frame$.truth)[[1]]]], is_event, frame$.weight)
  events <- sum(frame$.weight[is_event])
  auc <- sum((placed * frame$.weight)[is_event]) / events
  counts <- tabulate(class, 2)
  scale <- sqrt(counts / pmax(counts - 1, 1)) / c(1 - events, events)
  auc * auc_emphasis(frame) + (placed - auc) * scale[class]
}

# The rarer class holds most of the evidence on an AUC, so the classes swap their total weights.
auc_emphasis <- function(frame) {
  class <- as.integer(frame$.truth)
  totals <- group_sums(rep(1, length(class)), frame$.weight, class, 2)
  (rev(totals) / totals)[class]
}

# Rows that were censored before the time have no weight, and the others make up for them.
survival_brier_terms <- function(frame) {
  predicted <- vctrs::list_unchop(frame$.pred)
  truth <- unclass(frame$.truth)
  survives <- truth[, "time"] > predicted$.eval_time
  terms <- (survives - predicted$.pred_survival)^2 * predicted$.weight_censored
  replace(terms, is.na(terms) | !(survives | truth[, "status"] == 1), 0)
}

# For "rank_ic" every bar counts the same, except that one whose outcomes are all tied has no ranks.
forecast_weights <- function(rows, scorer, call) {
  if (!identical(scorer$formula, rank_ic_terms)) {
    return(as.double(rows[["weight"]] %||% rep(1, nrow(rows))))
  }
  if (!is.null(rows[["series"]]) && vctrs::vec_duplicate_any(rows[c("bar", "series")])) {
    stop_input(
      "{.val rank_ic} ranks the series of each bar, but a series has several forecasts in one.",
      i = "Compare each step by itself, with {.arg by}.",
      call = call
    )
  }
  bars <- vctrs::vec_identify_runs(rows$bar)
  sizes <- tabulate(bars)
  is_varied <- tabulate(bars[rows$truth != rows$truth[cumsum(sizes)][bars]], length(sizes)) > 0
  (is_varied / sizes)[bars]
}

# The `parts` and `weights` that `new_scored()` describes, for the forecasts `at`. Each model has a
# function from `forecast_taker()` in `takers`.
score_frames <- function(takers, at, shared, units, scorer, call) {
  count <- units$count
  if (is.null(scorer$formula)) {
    is_tested <- is.null(too_few_units(units))
    count <- if (is_tested) min(count_blocks(units), most_jackknife_blocks) else 1
    shared$.unit <- rep.int(seq_len(count), even_sizes(units$count, count))[shared$.unit]
    score <- frame_scorer(scorer, shared$.truth, call)
  }
  add_up <- function(terms, frame) group_sums(terms, frame$.weight, frame$.unit, count)
  is_auc <- identical(scorer$formula, auc_terms)
  weights <- add_up(if (is_auc) auc_emphasis(shared) else rep(1, length(at)), shared)
  parts_of <- function(take) {
    frame <- take(at, shared)
    if (is.null(scorer$formula)) {
      jackknife(score, frame, weights)
    } else {
      add_up(scorer$formula(frame), frame)
    }
  }
  parts <- map_with_progress(takers, parts_of, "Scoring models")
  list(parts = do.call(cbind, parts), weights = weights)
}

# A block's part is its share of the score, plus what the score loses without that block.
jackknife <- function(score, frame, shares) {
  if (min(frame$.weight) < max(frame$.weight)) {
    frame$.case_weights <- frame$.weight / min(frame$.weight)
  }
  whole <- score(frame)
  if (is.na(whole) || length(shares) == 1) {
    return(shares * whole)
  }
  without <- function(block) score(vctrs::vec_slice(frame, frame$.unit != block))
  losses <- (1 - shares) * (whole - vapply(seq_along(shares), without, 1))
  losses[is.na(losses)] <- 0
  shares * (whole - sum(losses)) + losses
}
