# A function of the steps done in one stage of the user's `call`. The stages share one bar, kept in
# that call's frame, so that several short ones add up to cli's two seconds. Nothing is made until
# the first report, so quick jobs pay nothing.
progress_reporter <- function(stage, total, call) {
  function(done) {
    call$.progress_bar <- call$.progress_bar %||%
      cli::cli_progress_bar(
        format = "{cli::pb_status} {cli::pb_bar} {cli::pb_percent} | {cli::pb_elapsed}",
        auto_terminate = FALSE,
        .envir = call
      )
    cli::cli_progress_update(
      set = done,
      total = total,
      status = stage,
      id = call$.progress_bar,
      .envir = call
    )
  }
}

# For work in a few long steps, which report whatever the time. Small inputs skip the bar's cost.
step_reporter <- function(stage, steps, size, call, least = 5e6) {
  if (size < least) identity else progress_reporter(stage, steps, call)
}

map_with_progress <- function(x, f, stage, call) {
  report <- progress_reporter(stage, length(x), call)
  lapply(seq_along(x), function(i) {
    report(i - 1)
    f(x[[i]])
  })
}

# Applies `convert` to a long vector a piece at a time, so that the user can interrupt it.
in_batches <- function(x, convert, stage, call, size = 2^18) {
  if (length(x) <= size) {
    return(convert(x))
  }
  convert_from <- function(first) convert(x[first:min(first + size - 1, length(x))])
  firsts <- seq(1, length(x), by = size)
  unlist(map_with_progress(firsts, convert_from, stage, call), use.names = FALSE)
}
