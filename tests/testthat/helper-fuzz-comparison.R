fuzz_calls_comparison <- function() {
  losses <- cbind(a = sin(1:30 * 2), b = cos(1:30 * 2), c = sin(1:30 * 4))
  list(compare_models = list(x = losses, better = "lower", benchmark = "a", times = 20))
}
