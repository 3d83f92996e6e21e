# The bar on show, while there is one.
progress <- new.env(parent = emptyenv())

# Gives a function to call with the number of steps done in one stage of the user's call. All stages
# share one bar, so that several short ones add up to the two seconds after which cli shows it. The
# bar is made at the first report, so quick jobs pay nothing.
progress_reporter <- function(stage, total) {
  function(done) {
    if (is.null(progress$bar)) {
      open_bar(outermost_frame())
    }
    cli::cli_progress_update(set = done, total = total, status = stage, id = progress$bar)
  }
}

# The bar lasts as long as `frame`.
open_bar <- function(frame) {
  bar <- cli::cli_progress_bar(
    format = "{cli::pb_status} {cli::pb_bar} {cli::pb_percent} | {cli::pb_elapsed}",
    auto_terminate = FALSE,
    .envir = frame
  )
  rlang::local_bindings(bar = bar, .env = progress, .frame = frame)
}

# The frame of the function of ours that the user called.
outermost_frame <- function() {
  is_ours <- function(i) identical(environment(sys.function(i)), topenv())
  sys.frame(Position(is_ours, seq_len(sys.nframe())))
}

# The same for work in a few long steps. A bar has a cost, so inputs below `least` get none.
step_reporter <- function(stage, steps, size, least = 5e6) {
  if (size < least) identity else progress_reporter(stage, steps)
}

map_with_progress <- function(x, f, stage) {
  report <- progress_reporter(stage, length(x))
  lapply(seq_along(x), function(i) {
    report(i - 1)
    f(x[[i]])
  })
}

# Applies `convert` to a long vector a batch at a time, so that the user can interrupt it.
in_batches <- function(x, convert, stage, size = 2^18) {
  if (length(x) <= size) {
    return(convert(x))
  }
  convert_from <- function(first) convert(x[first:min(first + size - 1, length(x))])
  firsts <- seq(1, length(x), by = size)
  unlist(map_with_progress(firsts, convert_from, stage), use.names = FALSE)
}
