#' @rdname audit_splitter
#' @export
find_leaks <- function(
  folds,
  data = NULL,
  ...,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = c("purge", "test"),
  groups = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  parts <- audited_parts(call)
  for (part in parts) {
    labels <- part$timeline$labels
    if (!can_judge(labels) && !removes_rows(labels$embargo) && is.null(part$groups)) {
      stop_input(
        "There is nothing to judge these folds by: the labels have no end.",
        i = "Give {.arg evaluation_times}, {.arg horizon}, {.arg purge} or {.arg groups}.",
        call = call
      )
    }
  }
  bind_parts(lapply(parts, part_leaks, call = call), call)
}

part_leaks <- function(part, call, checks_overlap = can_judge(part$timeline$labels)) {
  timeline <- part$timeline
  labels <- timeline$labels
  step <- step_reporter("Finding leaks", 4, labels$n, call)
  step(0)
  report <- progress_reporter("Finding leaks", length(part$id), call)
  codes <- group_codes(part$groups, timeline)
  found <- with_engine(
    cpp_leaks(timeline, part$train, part$test, codes, checks_overlap, report),
    call
  )
  step(1)
  sorted <- order(found$fold, row_numbers(labels, found$row + 1L), method = "radix")
  fold <- found$fold[sorted]
  place <- found$row[sorted] + 1L
  test_place <- found$test_row[sorted] + 1L
  rows <- row_numbers(labels, place)
  step(2)
  columns <- list(
    id = (part$keys$id %||% part$id)[fold],
    kind = c("temporal", "embargo", "group")[found$kind[sorted]],
    row = rows,
    test_row = row_numbers(labels, test_place),
    prediction_time = start_times(labels, place),
    evaluation_time = end_times(timeline, place),
    test_prediction_time = start_times(labels, test_place),
    test_evaluation_time = end_times(timeline, test_place)
  )
  step(3)
  columns$group <- unname(part$groups[rows])
  vctrs::new_data_frame(c(columns, lapply(part$keys[-1], `[`, fold)))
}
