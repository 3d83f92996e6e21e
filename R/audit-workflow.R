# Leaks in a tidymodels workflow, which no choice of rows can stop.

# A sentence for each leak in a set's workflow. NULL if it has no workflow to read.
workflow_leaks <- function(set) {
  saved <- set$workflow
  if (is.null(saved$workflow) || !is.data.frame(set$data)) {
    return(NULL)
  }
  rlang::check_installed(c("tune", "workflows"), "to read a workflow.")
  used <- Filter(function(column) predicts_from(saved, set$data, column), end_columns(set))
  c(
    if (length(used) > 0) {
      sprintf("The label's end, %s, is among the predictors.", quoted_names(used))
    },
    unpurged_validation(workflows::extract_spec_parsnip(saved$workflow))
  )
}

# The columns that the labels' ends were read from, and any other that holds their ends or lengths.
end_columns <- function(set) {
  sources <- set$binding$sources
  labels <- set$timeline$labels
  places <- places_of(labels, seq_len(labels$n))
  ends <- bare(label_ends(set$timeline, places))
  lengths <- ends - bare(stored_starts(labels, places))
  # A counted horizon cannot know when the last rows' labels end.
  holds_ends <- function(column) {
    times <- column_as_times(column, labels$type) %||% if (is_plain_number(column)) column
    sum(bare(times) == ends & lengths != 0, na.rm = TRUE) > labels$n / 2
  }
  holds_either <- function(column) {
    NCOL(column) == 1 &&
      (holds_ends(column) || (has_end_column(labels) && holds_lengths(column, lengths)))
  }
  columns <- union(sources$evaluation_times$reads, names(Filter(holds_either, as.list(set$data))))
  setdiff(columns, sources$prediction_times$reads)
}

# Whether a column is the labels' `lengths` in any unit, as a time to follow-up is. The longest
# labels are left out, since they may have been capped.
holds_lengths <- function(column, lengths) {
  if (!is_plain_number(column) && !inherits(column, "difftime")) {
    return(FALSE)
  }
  rows <- which(lengths > 0 & lengths < max(lengths) & is.finite(column))
  ratios <- as.double(column[rows]) / lengths[rows]
  vctrs::vec_unique_count(lengths[rows]) > 2 && diff(range(ratios)) < 1e-6 * abs(ratios[[1]])
}

predicts_from <- function(saved, data, column) {
  workflow <- saved$workflow
  preprocessor <- workflows::extract_preprocessor(workflow)
  if (inherits(preprocessor, "formula")) {
    return(column %in% formula_predictors(preprocessor, data))
  }
  # A formula given with the model picks from the variables, as in `Surv(time, status) ~ .`.
  formula <- workflow$fit$actions$model$formula
  pick <- function(offered) {
    picked <- if (is.null(formula)) names(offered) else formula_predictors(formula, offered)
    plain_frame(offered, intersect(names(offered), picked))
  }
  if (inherits(preprocessor, "recipe")) {
    return(recipe_uses(preprocessor, saved$candidate, data, column, pick))
  }
  select <- function(code, data) names(tidyselect::eval_select(code, data, allow_rename = FALSE))
  others <- plain_frame(data, setdiff(names(data), select(preprocessor$outcomes, data)))
  column %in% names(pick(plain_frame(data, select(preprocessor$predictors, others))))
}

formula_predictors <- function(formula, data) {
  terms <- stats::terms(formula, data = data)
  variables <- as.list(attr(terms, "variables"))[-1]
  factors <- attr(terms, "factors")
  used <- c(if (length(factors) > 0) which(rowSums(factors) > 0), attr(terms, "offset"))
  unlist(lapply(variables[used], all.vars))
}

# Steps can drop a predictor, or make one from a column of any role. So this bakes some rows twice,
# once with one value throughout the column, and sees whether a predictor moves.
recipe_uses <- function(recipe, candidate, data, column, pick) {
  rlang::check_installed("recipes", "to read a recipe.")
  roles <- summary(recipe)
  offered <- intersect(roles$variable[roles$role %in% "predictor"], names(data))
  is_predictor <- column %in% names(pick(plain_frame(data, offered)))
  if (length(recipe$steps) == 0 || !column %in% roles$variable) {
    return(is_predictor)
  }
  rows <- vctrs::vec_slice(bare_tibble(data), evenly_spaced(nrow(data), 1000))
  flattened <- rows
  flattened[[column]] <- rep(rows[[column]][1], nrow(rows))
  moves <- function() {
    if (nrow(tune::tune_args(recipe)) > 0) {
      recipe <- tune::finalize_recipe(recipe, candidate)
    }
    prepared <- recipes::prep(recipe, rows, fresh = TRUE, retain = FALSE)
    # Sorted, since a step may only have arranged the rows by the column.
    bake <- function(rows) {
      vctrs::vec_sort(pick(with_own_seed(recipes::bake(prepared, rows, recipes::all_predictors()))))
    }
    !identical(bake(rows), bake(flattened))
  }
  # A step may need more rows than these. Then only the roles are left to go by.
  tryCatch(
    with_own_seed(suppressMessages(suppressWarnings(moves()))),
    error = function(error) is_predictor
  )
}

# These arguments of an engine hold out some training rows, with no purge, to stop early by.
validation_arguments <- c("validation", "validation_split")

unpurged_validation <- function(spec) {
  given <- spec$eng_args[intersect(validation_arguments, names(spec$eng_args))]
  is_on <- function(code) {
    value <- tryCatch(rlang::eval_tidy(code), error = function(error) NA)
    !is.null(value) && !(is_number(value) && value == 0)
  }
  # brulee holds out a tenth unless it is told not to.
  is_default <- length(given) == 0 && isTRUE(startsWith(spec$engine, "brulee"))
  used <- if (is_default) "validation" else names(Filter(is_on, given))
  how <- c(
    validation = "is a random split, whose labels overlap those that it trains on",
    validation_split = "takes the last training rows as they come, with no purge before them"
  )
  sprintf("The %s engine's `%s` %s.", spec$engine, used, how[used])
}

# The columns of `data` that a workflow's outcome is made of.
workflow_outcomes <- function(workflow, data) {
  preprocessor <- workflows::extract_preprocessor(workflow)
  left_of <- function(formula) if (length(formula) == 3) all.vars(formula[[2]])
  outcomes <- if (inherits(preprocessor, "formula")) {
    left_of(preprocessor)
  } else if (inherits(preprocessor, "recipe")) {
    roles <- summary(preprocessor)
    roles$variable[roles$role %in% "outcome"]
  } else {
    names(tidyselect::eval_select(preprocessor$outcomes, data, allow_rename = FALSE))
  }
  intersect(c(outcomes, left_of(workflow$fit$actions$model$formula)), names(data))
}
