# Contests between the models of tune results or a workflow set, on their saved predictions.

is_tuned <- function(x) inherits(x, c("tune_results", "workflow_set"))

tuned_contest <- function(x, metric, benchmark, block, call) {
  rlang::check_installed("yardstick", "to score predictions.")
  results <- tuned_results(x, call)
  outcome <- attr(results[[1]], "outcomes")
  if (!rlang::is_string(outcome)) {
    stop_input("{.arg x} must have one outcome, not {length(outcome)}.", call = call)
  }
  set <- only_set(read_labelled_folds(results[[1]], new_request(), call, with_inner = FALSE), call)
  frames <- unlist(unname(Map(model_frames, results, names(results), list(call))), FALSE)
  names(frames) <- make.unique(names(frames))
  scorer <- read_metric(metric, results[[1]], frames[[1]], call)
  frames <- common_rows(lapply(frames, scorer_columns, scorer, call), call)
  models <- names(frames)
  if (
    identical(scorer$columns, ".pred_class") &&
      rlang::is_string(benchmark, setdiff(levels(frames[[1]]$.truth), models))
  ) {
    benchmark <- factor(benchmark)
  }
  column <- benchmark_column(benchmark, models, call)
  if (is_series(benchmark)) {
    frames <- c(frames, list(benchmark_frame(benchmark, frames[[1]], set$n, scorer, call)))
  }
  units <- row_units(
    set,
    set$groups %||% rsample_groups(results[[1]], set),
    frames[[1]]$.row,
    call
  )
  scores <- lapply(units, function(units) {
    check_contest_size(max(units$index), units$name, length(models), call)
    score_frames(frames, units, scorer, if (units$name != "group") block, call)
  })
  without_undefined(new_contest(scores, scorer$measure, models, column), call)
}

# A list of tune results, named by workflow or else "".
tuned_results <- function(x, call) {
  is_set <- inherits(x, "workflow_set")
  results <- if (is_set) stats::setNames(x$result, x$wflow_id) else stats::setNames(list(x), "")
  is_saved <- vapply(results, has_predictions, NA)
  if (!any(is_saved)) {
    stop_input(
      "{.arg x} holds no predictions.",
      i = "Fit with {.code save_pred = TRUE} in tune's {.arg control}.",
      call = call
    )
  }
  warn_left_out(names(results)[!is_saved], "no saved predictions")
  results[is_saved]
}

has_predictions <- function(results) {
  inherits(results, "tune_results") && any(lengths(results[[".predictions"]]) > 0)
}

warn_left_out <- function(models, why) {
  if (length(models) > 0) {
    warn_purgefold("Left out {count_of(length(models), 'model')} with {why}: {first_few(models)}.")
  }
}

# Each model's predictions in the order of the data's rows, named for the model.
model_frames <- function(results, workflow, call) {
  frames <- lapply(results$.predictions, as_prediction_frame, call)
  if (".iter" %in% names(results)) {
    frames <- Map(fill_configs, frames, results$.iter)
  }
  # The bootstrap's apparent sample tests on its own training rows.
  is_test <- results$id != "Apparent"
  stacked <- vctrs::vec_rbind(!!!frames[is_test])
  folds <- vctrs::vec_rank(rset_ids(results)[is_test], ties = "dense")
  stacked$.fold <- rep.int(folds, vapply(frames[is_test], nrow, 1L))
  if (!is.numeric(stacked[[".row"]]) || !is.character(stacked[[".config"]])) {
    stop_input(
      "The predictions of {.arg x} have lost {.field .row} or {.field .config}.",
      call = call
    )
  }
  configs <- sorted_groups(stacked$.config)
  in_order <- function(own) own[order(stacked$.row[own], stacked$.fold[own], method = "radix")]
  lines <- lapply(configs$loc, in_order)
  models <- if (!nzchar(workflow)) {
    configs$key
  } else if (length(lines) == 1) {
    workflow
  } else {
    paste(workflow, configs$key, sep = " / ")
  }
  stats::setNames(vctrs::vec_chop(stacked, indices = lines), models)
}

# A fair contest is on the same rows: without the models that lack folds, and then without the rows
# that any model could not predict.
common_rows <- function(frames, call) {
  is_known <- lapply(frames, function(frame) Reduce(`&`, lapply(frame, is_present)))
  sizes <- lengths(is_known) * vapply(is_known, any, NA)
  if (max(sizes) == 0) {
    stop_input("All predictions of {.arg x} are missing.", call = call)
  }
  is_whole <- sizes == max(sizes)
  warn_left_out(names(frames)[!is_whole], "folds missing, as after racing or a failed fit")
  frames <- frames[is_whole]
  for (column in c(".row", ".truth")) {
    is_same <- function(frame) {
      isTRUE(all.equal(frame[[column]], frames[[1]][[column]], check.attributes = FALSE))
    }
    odd <- Position(Negate(is_same), frames)
    if (!is.na(odd)) {
      stop_input(
        "{.val {names(frames)[c(1, odd)]}} were not tested on the same
         {if (column == '.row') 'rows' else 'outcome'}.",
        i = "Use the same folds, mend failed fits, and transform the outcome before any recipe.",
        call = call
      )
    }
  }
  rows <- frames[[1]]$.row
  lost <- unique(rows[!Reduce(`&`, is_known[is_whole])])
  if (length(lost) == 0) {
    return(frames)
  }
  if (all(rows %in% lost)) {
    stop_input("No row of {.arg x} has a prediction from every model.", call = call)
  }
  warn_purgefold(
    "All models are scored without those that lack an outcome or a prediction, {in_rows(lost)}."
  )
  lapply(frames, vctrs::vec_slice, !rows %in% lost)
}

is_present <- function(column) {
  if (is.list(column)) rep(TRUE, vctrs::vec_size(column)) else !is.na(column)
}

# The benchmark as one more model, from a prediction for each of the data's `n` rows.
benchmark_frame <- function(benchmark, frame, n, scorer, call) {
  columns <- scorer$columns
  like <- frame[[columns[[1]]]]
  if (length(columns) > 2 || is.list(like)) {
    stop_input(
      "For {scorer$measure$name}, {.arg benchmark} must be the name of a model.",
      i = "Fit the benchmark on the same folds, in a workflow set.",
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
      "{.arg benchmark} must be the name of a model, or predictions like {.field {columns[[1]]}}:
       one for each of the data's {count_of(n, 'row')}, or one for all.",
      x = "It is {describe(benchmark)}, of length {length(benchmark)}.",
      call = call
    )
  }
  values <- if (is.factor(like)) factor(benchmark, levels(like)) else as.double(benchmark)
  values <- rep(values, length.out = n)[frame$.row]
  is_wrong <- !is.finite(unclass(values))
  if (length(columns) == 2) {
    is_wrong <- is_wrong | values < 0 | values > 1
    frame[[columns[[2]]]] <- 1 - values
  }
  if (any(is_wrong)) {
    stop_input(
      "{.arg benchmark} is missing or out of range in tested
       {in_rows(unique(frame$.row[is_wrong]))}.",
      i = "It stands in for {.field {columns[[1]]}}.",
      call = call
    )
  }
  frame[[columns[[1]]]] <- values
  frame
}

# rsample's group folds remember the name of their column.
rsample_groups <- function(results, set) {
  column <- attr(results, "rset_info")$att[["group"]]
  if (rlang::is_string(unname(column))) set$data[[column]]
}

# `index` counts the units in time order, for each line of the predictions.
new_units <- function(index, name, overlap = 1) {
  list(index = vctrs::vec_rank(index, ties = "dense"), name = name, overlap = overlap)
}

# The ways in which the tested `rows` hang together: by time, and by group if there are enough.
row_units <- function(set, groups, rows, call) {
  check_row_numbers(list(rows), set$n, function(i) "The predictions' .row", call)
  bars <- label_bars(set$timeline, call)
  own <- bars$own[rows]
  overlap <- stats::median(bars$reach[rows] - own + 1)
  by_time <- new_units(own, if (is.null(set$timeline$labels$start)) "row" else "bar", overlap)
  groups <- groups[rows]
  if (vctrs::vec_size(groups) == 0 || vctrs::vec_unique_count(groups) < fewest_blocks) {
    return(list(by_time))
  }
  list(by_time, new_units(vctrs::vec_match(groups, groups[order(own)]), "group"))
}

without_undefined <- function(contest, call) {
  is_finite <- function(scores) is.finite(colSums(scores$parts^2))
  is_defined <- Reduce(`&`, lapply(contest$scores, is_finite))
  kept <- which(is_defined[seq_along(contest$models)])
  if (length(kept) == 0 || !all(is_defined[contest$benchmark])) {
    stop_input(
      "{contest$measure$name} is undefined for {if (length(kept) == 0) 'every model' else
       'the benchmark'}.",
      i = "Constant predictions, zero outcomes or a rare class can do that. Try another
           {.arg metric}.",
      call = call
    )
  }
  warn_left_out(contest$models[-kept], paste("an undefined", contest$measure$name))
  scores <- lapply(contest$scores, function(scores) {
    scores$parts <- scores$parts[, is_defined, drop = FALSE]
    scores
  })
  benchmark <- if (!is.null(contest$benchmark)) cumsum(is_defined)[[contest$benchmark]]
  new_contest(scores, contest$measure, contest$models[kept], benchmark)
}
