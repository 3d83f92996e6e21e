# compare_models() against the fastest plain R for a model confidence set, and its memory.

# Only the set, and by the max statistic, whose work grows with the models and not their pairs. A
# draw is a sum of circular blocks, looked up in running totals.
plain_best_set <- function(losses, block = 20, times = 1000) {
  n <- nrow(losses)
  scores <- colMeans(losses)
  wrapped <- losses[c(n, seq_len(n), seq_len(block - 1)), ]
  block_sums <- diff(apply(wrapped, 2, cumsum), lag = block)
  count <- n %/% block
  picked <- block_sums[sample.int(n, count * times, replace = TRUE), ]
  dim(picked) <- c(count, times, ncol(losses))
  draws <- colSums(picked) / (count * block) - rep(scores, each = times)
  p <- rep(1, ncol(losses))
  alive <- seq_along(p)
  so_far <- 0
  while (length(alive) > 1) {
    noise <- draws[, alive] - rowMeans(draws[, alive])
    scale <- 1 / sqrt(colMeans(noise * noise))
    excess <- (scores[alive] - mean(scores[alive])) * scale
    noise <- noise * rep(scale, each = times)
    extremes <- noise[seq_len(times) + times * (max.col(noise, "first") - 1L)]
    worst <- which.max(excess)
    so_far <- max(so_far, mean(extremes > excess[[worst]]))
    p[[alive[[worst]]]] <- so_far
    alive <- alive[-worst]
  }
  p
}

losses_of <- function(bars, models) {
  set.seed(1)
  matrix(stats::rnorm(bars * models)^2, bars)
}

compare <- function(losses) compare_models(losses, better = "lower", benchmark = "model1")

table_head("bars", "models", "`compare_models()`", "plain R, the set alone", "ratio")
for (size in list(c(250, 10), c(2500, 200), c(2500, 2000), c(1e6, 10))) {
  losses <- losses_of(size[[1]], size[[2]])
  ours <- seconds(function() compare(losses))
  # Beyond this the baseline needs gigabytes.
  plain <- if (length(losses) <= 1e6) seconds(function() plain_best_set(losses))
  against <- if (is.null(plain)) {
    c("", "")
  } else {
    c(format_seconds(plain), sprintf("%.1fx", plain / ours))
  }
  table_row(
    format(size, big.mark = ",", scientific = FALSE, trim = TRUE),
    format_seconds(ours),
    against
  )
}

# Four models' forecasts of five steps from 1,000 origins, sorted by model, step and shop.
forecasts_of <- function(shops) {
  rows <- expand.grid(
    origin = as.Date("2020-01-01") + 1:1000,
    shop = sprintf("shop %d", seq_len(shops)),
    step = 1:5,
    model = letters[1:4],
    KEEP.OUT.ATTRS = FALSE,
    stringsAsFactors = FALSE
  )
  rows$sales <- stats::rnorm(nrow(rows) / 4)
  rows$guess <- rows$sales + stats::rnorm(nrow(rows))
  rows
}

table_head("predictions", "`as_predictions()`", "by step", "by shop", "`rank_ic` by step")
for (shops in c(5, 50, 500)) {
  rows <- forecasts_of(shops)
  read <- function() {
    as_predictions(
      rows,
      sales,
      guess,
      model = model,
      prediction_times = origin,
      evaluation_times = origin + step,
      series = shop
    )
  }
  forecasts <- read()
  table_row(
    format(nrow(rows), big.mark = ",", scientific = FALSE),
    format_seconds(c(
      seconds(read),
      seconds(function() compare_models(forecasts, by = step)),
      seconds(function() compare_models(forecasts, by = shop)),
      seconds(function() compare_models(forecasts, metric = "rank_ic", by = step))
    ))
  )
}

# R's own counts miss the engine's memory, so this asks Linux about a fresh process.
if (file.exists("/proc/self/status")) {
  peak <- callr::r(function() {
    losses <- matrix(stats::rnorm(2500 * 2000)^2, 2500)
    purgefold::compare_models(losses, better = "lower", benchmark = "model1")
    as.numeric(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)))
  })
  cat(
    "\nPeak memory of a whole R process, 2,500 bars and 2,000 models:",
    round(peak / 1000),
    "MB\n"
  )
}
