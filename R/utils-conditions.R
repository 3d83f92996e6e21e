#' Errors and warnings
#'
#' Every error inherits from `purgefold_error`, and every warning from `purgefold_warning`.
#'
#' | class | raised when |
#' | --- | --- |
#' | `purgefold_error_input` | an argument is wrong, past a limit or damaged |
#' | `purgefold_error_temporal_leakage` | [assert_no_temporal_leakage()] fails |
#' | `purgefold_error_embargo_violation` | [assert_embargo_respected()] fails |
#' | `purgefold_error_group_leakage` | [assert_groups_disjoint()] fails |
#' | `purgefold_error_study` | a run of the study in `placebo_test()` fails |
#'
#' The errors of the three assertions carry the offending training rows in their field `rows`. That
#' of a study is an input error too, with the fields `run` and `data`.
#'
#' @name purgefold-conditions
#' @examples
#' tryCatch(
#'   assert_no_temporal_leakage(1:5, 6:10, 1:10, 1:10 + 3),
#'   purgefold_error_temporal_leakage = function(error) error$rows
#' )
NULL

error_class <- function(kind) c(paste0("purgefold_error_", kind), "purgefold_error")

input_class <- error_class("input")

# `message` is a cli template. Users' text goes in through `{}`, never by pasting.
stop_purgefold <- function(message, class, call, ..., env = caller_env()) {
  cli::cli_abort(message, class = error_class(class), ..., call = call, .envir = env)
}

stop_input <- function(..., call, parent = NULL, env = caller_env()) {
  stop_purgefold(c(...), "input", call, parent = parent, env = env)
}

warn_purgefold <- function(..., env = caller_env()) {
  cli::cli_warn(c(...), class = "purgefold_warning", .envir = env)
}

stop_damaged <- function(cause, call = NULL) {
  stop_input(
    "These folds are damaged: {cause}.",
    i = "Make them again from the data.",
    call = call,
    parent = NA
  )
}

# Gives the engine's exceptions our classes.
with_engine <- function(expr, call = NULL) {
  withCallingHandlers(expr, `C++Error` = function(error) stop_from_engine(error, call))
}

stop_from_engine <- function(error, call) {
  if (inherits(error, "std::invalid_argument")) {
    stop_damaged(conditionMessage(error), call)
  }
  if (inherits(error, c("std::length_error", "std::bad_alloc"))) {
    stop_input(
      "This is too large: {conditionMessage(error)}.",
      i = "Work on fewer folds at a time, such as {.code folds[1:10]}.",
      call = call,
      parent = NA
    )
  }
}
