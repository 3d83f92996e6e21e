# A function of the steps done. It draws nothing until first called, so quick jobs pay nothing.
progress_reporter <- function(name, total, env = caller_env()) {
  force(env)
  bar <- NULL
  function(done) {
    bar <<- bar %||% cli::cli_progress_bar(name, total = total, .envir = env)
    cli::cli_progress_update(set = done, id = bar, .envir = env)
  }
}

# Applies `convert` to a long vector a piece at a time, so that the user can interrupt it.
in_batches <- function(x, convert, name, size = 2^18) {
  if (length(x) <= size) {
    return(convert(x))
  }
  firsts <- seq(1, length(x), by = size)
  pieces <- lapply(cli::cli_progress_along(firsts, name), function(i) {
    convert(x[firsts[[i]]:min(firsts[[i]] + size - 1, length(x))])
  })
  unlist(pieces, use.names = FALSE)
}
