# Runs `make` on the whole data. Its result is the baseline, with which every later run is compared.

# The state of one audit is an environment, since the runs add to it.
new_audit_state <- function(tables, make, is_list, runs, call) {
  rlang::env(
    rlang::empty_env(),
    tables = tables,
    make = make,
    is_list = is_list,
    call = call,
    # The runs allowed, the runs made, and those that were wanted after the last allowed one.
    budget = runs,
    runs = 0,
    refused = 0,
    report = progress_reporter("Running `make`", runs),
    # What `read_naming()` gives, and the columns that tell the baseline's rows apart.
    naming = NULL,
    keys = NULL,
    # The baseline, the names of its outcomes, and the random seed as `make` left it.
    made = NULL,
    outcome = NULL,
    random_state = NULL,
    # What `place_rows()` gives: the axis, and the `bar`, `series` and `own` bar of each made row.
    axis = NULL,
    places = NULL,
    # For a single frame that is known at its prediction times, each made row's row in it, or NA.
    sources = NULL,
    # A row for each column that `make` adds or changes.
    columns = NULL,
    drops_at_random = FALSE,
    probes = list(),
    failures = list()
  )
}

# Every run draws the same random numbers, unless it is given another generator. That also reaches
# code which sets its own seed.
run_make <- function(state, frames, generator = "Mersenne-Twister", is_quiet = TRUE) {
  data <- Map(like_original, frames, lapply(state$tables, `[[`, "original"))
  data <- if (state$is_list) data else data[[1]]
  state$report(state$runs)
  state$runs <- state$runs + 1
  set.seed(1, kind = generator)
  make <- state$make
  made <- if (is_quiet) suppressMessages(suppressWarnings(make(data))) else make(data)
  if (!is_table(made)) {
    rlang::abort(paste0("It must return a data frame, not ", describe(made), "."), call = NULL)
  }
  as_frame(made)
}

run_on_whole <- function(state, ...) {
  rlang::try_fetch(
    run_make(state, lapply(state$tables, function(table) copy_frame(table$frame)), ...),
    error = function(error) {
      stop_input("{.arg make} failed on {.arg data}.", call = state$call, parent = error)
    }
  )
}

# With `is_plain`, the data is a single table whose rows are known at their prediction times, and
# the `request` names its columns. Otherwise it names those of the result.
make_baseline <- function(state, request, outcome, is_plain) {
  if (is_plain) {
    state$naming <- read_naming(request, state$tables[[1]]$frame, state$call, is_plain)
    state$tables[[1]][c("times", "time_columns")] <- state$naming[c("times", "time_columns")]
  }
  made <- check_made(run_on_whole(state, is_quiet = FALSE), state$call)
  state$outcome <- read_outcome_names(outcome, made, state)
  if (!is_plain) {
    state$naming <- read_naming(request, made, state$call, is_plain)
  }
  keys <- made_keys(state, made, is_plain)
  if (is.null(keys) && is_plain && is.data.frame(state$tables[[1]]$original)) {
    tag_rows(state)
    made <- check_made(run_on_whole(state), state$call)
    keys <- made_keys(state, made, is_plain)
  }
  if (is.null(keys)) {
    stop_untraced(state, made, is_plain)
  }
  state$random_state <- random_state()
  state$keys <- keys
  state$made <- plain_frame(made, names(made))
  place_rows(state, is_plain)
  state$columns <- made_columns(state)
  find_randomness(state)
}

check_made <- function(made, call) {
  if (nrow(made) == 0) {
    stop_input("{.arg make} returned no rows, so there is nothing to judge.", call = call)
  }
  if (!rlang::is_dictionaryish(made)) {
    stop_input("Each column that {.arg make} returns needs a name of its own.", call = call)
  }
  made
}

# Each column's name stands for itself, so that outcomes may be bare or quoted.
read_outcome_names <- function(quosure, made, state) {
  given <- unlist(lapply(state$tables, function(table) names(table$frame)))
  names <- union(names(made), given)
  refuse <- function(parent = NULL) {
    stop_input(
      "{.arg outcome} must name columns that {.arg make} returns, not
       {.code {rlang::as_label(quosure)}}.",
      call = state$call,
      parent = parent
    )
  }
  outcome <- rlang::try_fetch(
    rlang::eval_tidy(quosure, as.list(rlang::set_names(names))),
    error = refuse
  )
  if (!is.null(outcome) && !(is.character(outcome) && all(outcome %in% names))) {
    refuse()
  }
  outcome
}

# The columns that tell the result's rows apart, or NULL if there are none.
made_keys <- function(state, made, is_plain) {
  naming <- state$naming
  keys <- union(naming$time_columns, naming$series_columns)
  if (!can_place(naming, made)) {
    return(NULL)
  }
  if (are_distinct(made, keys)) {
    return(keys)
  }
  # A key is not judged. Where only a few rows are tied, a leaking predictor could separate them by
  # chance, so a made column can be a key only where most are, as with the steps of a forecast.
  is_tied <- vctrs::vec_unique_count(plain_frame(made, keys)) <= 0.75 * nrow(made)
  given <- if (is_plain) names(state$tables[[1]]$frame)
  candidates <- if (is_tied) names(made) else intersect(names(made), given)
  distinct_keys(made, keys, setdiff(candidates, state$outcome))
}

# Numbers the rows of a single frame in a new column, by which those of the result are then traced.
tag_rows <- function(state) {
  frame <- copy_frame(state$tables[[1]]$frame)
  # Not a number, so that code for every numeric column leaves it alone.
  frame[[row_tag]] <- .difftime(as.double(seq_len(nrow(frame))), "secs")
  state$tables[[1]]$frame <- frame
  naming <- state$naming
  naming[c("frame", "time_columns", "time_column")] <- list(frame, row_tag, NULL)
  naming$series_columns <- if (!is.null(naming$series)) row_tag else character()
  state$naming <- naming
}

stop_untraced <- function(state, made, is_plain) {
  if (can_place(state$naming, made)) {
    stop_input(
      "{.arg make} returns rows that cannot be told apart: they share a time and a series.",
      i = "Look for a join with several matches, or name what tells them apart, as in
           {.code series = c(shop, step)}.",
      call = state$call
    )
  }
  stop_input(
    "The times and series of the rows that {.arg make} returns are not known.",
    i = "{.arg prediction_times} and {.arg series} must be columns that it returns.",
    i = if (is_plain) {
      "If it makes rows with times of their own, name the time of {.arg data} in {.arg known_at}."
    },
    call = state$call
  )
}

made_columns <- function(state) {
  made <- state$made
  sources <- state$sources
  pairs <- if (!is.null(sources)) paired_rows(sources, sources)
  added <- which(is.na(sources))
  is_made <- function(name) {
    given <- if (!is.null(sources)) .subset2(state$tables[[1]]$frame, name)
    is.null(given) ||
      !all(is_missing(vctrs::vec_slice(made[[name]], added))) ||
      length(moved_rows(made[[name]], given, pairs)) > 0
  }
  names <- Filter(is_made, setdiff(names(made), state$keys))
  if (length(names) == 0 && nrow(made) == nrow(state$tables[[1]]$frame)) {
    stop_input(
      "{.arg make} adds no column, changes none and drops no row, so there is nothing to judge.",
      i = "Give the raw data, and have {.arg make} return it with the new columns.",
      call = state$call
    )
  }
  vctrs::data_frame(
    name = names,
    spread = vapply(made[names], spread_of, 1, USE.NAMES = FALSE),
    is_outcome = names %in% state$outcome,
    is_random = FALSE,
    is_repeatable = TRUE
  )
}

# A column is random if another generator changes it, and not repeatable if the same one does.
find_randomness <- function(state) {
  differences <- function(...) {
    again <- run_on_whole(state, ...)
    rows <- find_rows(state, again)
    pairs <- paired_rows(rows, rows)
    has_moved <- function(j) !identical(moved_in(state, j, again, pairs), integer())
    list(
      columns = vapply(seq_len(nrow(state$columns)), has_moved, NA),
      rows = anyNA(rows) || nrow(again) != length(rows)
    )
  }
  random <- differences(generator = "L'Ecuyer-CMRG")
  state$columns$is_random <- random$columns
  state$drops_at_random <- random$rows
  if (!any(unlist(random))) {
    return(invisible())
  }
  unsteady <- differences()
  state$columns$is_repeatable <- !unsteady$columns
  if (unsteady$rows) {
    stop_input(
      "{.arg make} returns different rows each time, even from the same random seed.",
      i = "Take out what depends on the clock or on earlier calls.",
      call = state$call
    )
  }
}

# The result of a run on altered `frames`. NULL if `make` failed, or if no runs are left.
try_make <- function(state, frames, kind) {
  if (state$runs >= state$budget) {
    state$refused <- state$refused + 1
    return(NULL)
  }
  force(frames)
  tryCatch(
    {
      result <- run_make(state, frames)
      if (!all(state$keys %in% names(result))) {
        rlang::abort("It returned no time or series column.", call = NULL)
      }
      result
    },
    error = function(error) {
      cause <- trimws(gsub("\\s+", " ", cli::ansi_strip(conditionMessage(error))))
      state$failures <- c(state$failures, rlang::set_names(cause, kind))
      NULL
    }
  )
}
