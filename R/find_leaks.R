#' @rdname audit_splitter
#' @export
find_leaks <- function(
  folds,
  data = NULL,
  ...,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL,
  groups = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("folds", call)
  spec <- new_label_spec(
    enquo(prediction_times),
    enquo(evaluation_times),
    horizon,
    enquo(series),
    enquo(groups),
    call = call
  )
  request <- new_request(data, spec, new_margin_spec(purge, embargo, embargo_from, call))
  parts <- judged_parts(folds, request, call)
  for (part in parts) {
    if (!can_judge(part$timeline) && !has_embargo(part$timeline) && is.null(part$groups)) {
      stop_input(
        "There is nothing to judge these folds by: the labels have no end.",
        i = "Give {.arg evaluation_times}, {.arg horizon}, {.arg purge} or {.arg groups}.",
        call = call
      )
    }
  }
  bind_parts(lapply(parts, part_leaks, call = call), call)
}
