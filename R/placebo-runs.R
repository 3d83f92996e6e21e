# Runs the user's study, in this session or on mirai's daemons, and checks what it returns.

# A job holds all that a run needs: the `plan`, the `study`, and the `seed` for the study's own
# random numbers. Every run starts from that one seed, so scores differ only because the data does.
# `placebo_seed` is NULL for the real data. An error is returned, not raised.
run_study <- function(job, placebo_seed = NULL) {
  data <- make_placebo(job$plan, placebo_seed)
  study <- job$study
  with_own_seed({
    set.seed(job$seed, "Mersenne-Twister", "Inversion", "Rejection")
    # The real run has shown the study's messages and warnings once.
    rlang::try_fetch(
      if (is.null(placebo_seed)) study(data) else suppressMessages(suppressWarnings(study(data))),
      error = function(error) error
    )
  })
}

# Gives a function that returns the result of placebo 1, then of placebo 2, and so on. Whatever it
# has started is stopped when `frame` ends.
placebo_runner <- function(job, seeds, frame) {
  if (!uses_daemons()) {
    return(function(run) run_study(job, seeds[[run]]))
  }
  needs <- study_needs(job$study)
  tasks <- list()
  sent <- 0
  stop_tasks <- function() mirai::stop_mirai(tasks)
  do.call(on.exit, list(as.call(list(stop_tasks)), add = TRUE), envir = frame)
  # Two tasks for each daemon keep it busy, and few are wasted when the test stops early.
  ahead <- 2 * max(1, mirai::status()$connections)
  function(run) {
    while (sent < min(run - 1 + ahead, length(seeds))) {
      sent <<- sent + 1
      arguments <- list(work = run_on_daemon, job = job, seed = seeds[[sent]], needs = needs)
      tasks[[length(tasks) + 1]] <<- mirai::mirai(quoted_task, .args = arguments)
    }
    result <- mirai::collect_mirai(tasks[[1]])
    tasks[[1]] <<- NULL
    if (mirai::is_error_value(result)) daemon_error(result) else result
  }
}

quoted_task <- quote(work(job, seed, needs))

uses_daemons <- function() isNamespaceLoaded("mirai") && mirai::daemons_set()

# A daemon starts empty. These are the attached `packages`, and the `objects` of the user's
# workspace that the study refers to, itself or through its functions.
study_needs <- function(study) {
  found <- globals::globalsOf(study, environment(study) %||% baseenv(), mustExist = FALSE)
  is_global <- vapply(attr(found, "where")[names(found)], identical, NA, globalenv())
  list(packages = rev(.packages()), objects = .subset(found, is_global))
}

# mirai detaches the packages and empties the daemon's workspace after each task.
run_on_daemon <- function(job, seed, needs) {
  for (package in setdiff(needs$packages, .packages())) {
    # Another package may have attached this one, or a remote daemon may lack it. If the study needs
    # it, its own error will say so. This is three times as fast as library().
    try(attachNamespace(package), silent = TRUE)
  }
  list2env(needs$objects, globalenv())
  run_study(job, seed)
}

daemon_error <- function(result) {
  simpleError(
    if (mirai::is_mirai_error(result)) {
      as.character(result)
    } else {
      "The daemon stopped before it had finished."
    }
  )
}

# One run's result as plain numbers, named and ordered like `real`, the scores of the real data.
# `run` is 0 for the real data itself.
read_scores <- function(result, run, real, job, seeds, call) {
  refuse <- function(..., parent = NULL) {
    stop_purgefold(
      c(..., i = "The data of that run is in {.code rlang::last_error()$data}."),
      c("study", "input"),
      call,
      parent = parent,
      run = run,
      data = make_placebo(job$plan, if (run > 0) seeds[[run]])
    )
  }
  if (inherits(result, "error")) {
    refuse(
      "{.arg study} failed on {run_name(run)}.",
      i = if (run == 0) "It sees only the columns named: {quoted_names(names(job$plan$frame))}.",
      i = if (run > 0 && uses_daemons()) {
        "It ran on a daemon. Try it after {.code mirai::daemons(0)}."
      },
      parent = result
    )
  }
  is_missing <- is.logical(result) && length(result) > 0 && all(is.na(result))
  if (!(is.numeric(result) || is_missing) || length(result) == 0 || length(dim(drop(result))) > 1) {
    refuse(
      "{.arg study} must return a number, or a named number for each model.",
      x = "On {run_name(run)} it returned {describe(result)}.",
      i = if (is.data.frame(result)) "Take the column of scores, such as {.code $.estimate}."
    )
  }
  scores <- stats::setNames(as.double(result), names(drop(result)))
  models <- rlang::names2(scores)
  if (length(scores) > 1 && (anyDuplicated(models) || !all(nzchar(models)))) {
    refuse(
      "{.arg study} must give each of its scores a name of its own, but did not on
       {run_name(run)}."
    )
  }
  if (run > 0 && !setequal(models, rlang::names2(real))) {
    refuse(
      "{.arg study} must return the same names each time.",
      x = "They were {score_names(real)} on the real data, and {score_names(scores)} on
           {run_name(run)}.",
      i = "For the score of whichever model wins, use {.fn max} or {.fn unname}."
    )
  }
  if (!all(is.finite(scores))) {
    refuse(
      "{.arg study} returned {first_unusable(scores)} on {run_name(run)}.",
      i = "Leaving such runs out would bias the test. Have it return a score for that case too,
           such as 0 for a rule that never trades."
    )
  }
  if (run == 0) scores else scores[match(rlang::names2(real), models)]
}

score_names <- function(scores) if (is.null(names(scores))) "none" else quoted_names(names(scores))

first_unusable <- function(scores) {
  score <- scores[!is.finite(scores)][1]
  paste(
    c(format(unname(score)), if (!is.null(names(score))) score_names(score)),
    collapse = " for "
  )
}

run_name <- function(run) if (run == 0) "the real data" else paste("placebo", big_number(run))
