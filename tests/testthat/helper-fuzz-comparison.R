fuzz_calls_comparison <- function() {
  losses <- cbind(a = sin(1:30 * 2), b = cos(1:30 * 2), c = sin(1:30 * 4))
  forecasts <- list(
    data = data.frame(
      day = days(1:15),
      tool = rep(c("a", "b"), each = 15),
      y = sin(1:15),
      guess = cos(1:30)
    ),
    truth = "y",
    estimate = "guess",
    model = "tool",
    prediction_times = "day",
    horizon = 1
  )
  list(
    compare_models = list(x = losses, better = "lower", benchmark = "a", times = 20),
    compare_models = if (rlang::is_installed("yardstick")) {
      list(x = do.call(as_predictions, forecasts), times = 20)
    },
    as_predictions = forecasts
  )
}
