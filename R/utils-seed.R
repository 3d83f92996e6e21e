# Runs the user's code from a fixed seed, and leaves their random numbers as they were.

random_state <- function() globalenv()[[".Random.seed"]]

with_own_seed <- function(expr) {
  state <- random_state()
  generator <- RNGkind()[[1]]
  on.exit({
    suppressWarnings(RNGkind(generator))
    if (is.null(state)) {
      rm(".Random.seed", envir = globalenv())
    } else {
      assign(".Random.seed", state, envir = globalenv()) # nolint: object_name_linter.
    }
  })
  set.seed(1)
  expr
}
