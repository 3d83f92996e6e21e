# How often placebo_test() finds skill at a nominal 5%, in markets with none and with some. It stops
# if a study has over 7% false alarms, or under 40% power.
#
# The skill is an autocorrelation of the changes, set for each study below, or else a price that
# returns to its earnings, or follows the volume.
#
# Each test has 39 placebos. That gives the same nominal rate as 199, with a little less power.

local({
  source("tests/testthat/helper-placebo.R", local = TRUE)
  n_tests <- getOption("purgefold.placebo_tests", 1000)

  # Every market has the same days, so the folds are made once.
  rows <- 61:495
  fitted_study <- function(folds) {
    function(data) {
      x <- cbind(1, return_between(data, -1, 0), return_between(data, -60, 0))[rows, ]
      y <- return_between(data, 0, 5)[rows]
      predictions <- rep(NA, length(y))
      for (fold in folds) {
        fit <- stats::.lm.fit(x[fold$train, ], y[fold$train])
        predictions[fold$test] <- x[fold$test, ] %*% fit$coefficients
      }
      stats::cor(predictions, y, use = "complete.obs")
    }
  }
  folds_of <- function(split, ...) {
    lapply(fold_indices(split(length(rows), ..., horizon = 5)), lapply, as.integer)
  }

  # Like a tree, this adds the mean outcome of the training rows that have a similar price. With
  # random folds those are the test row's neighbours in time.
  random_folds_study <- function(data) {
    x <- return_between(data, -1, 0)[rows]
    y <- return_between(data, 0, 5)[rows]
    leaf <- ceiling(order(order(data$close[rows])) / 15)
    is_test <- sample(c(TRUE, FALSE), length(y), replace = TRUE)
    predict_from <- function(train) {
      slope <- sum((x * y)[train]) / sum(x[train]^2)
      sums <- rowsum(cbind((y - slope * x) * train, train), leaf)
      slope * x + (sums[, 1] / pmax(sums[, 2], 1))[leaf]
    }
    stats::cor(ifelse(is_test, predict_from(!is_test), predict_from(is_test)), y)
  }

  sharpe_of <- function(gains) {
    sqrt(252) * mean(gains, na.rm = TRUE) / stats::sd(gains, na.rm = TRUE)
  }
  centred_mean_study <- function(data) {
    smooth <- as.double(stats::filter(data$close, rep(1 / 41, 41)))
    position <- sign(smooth - data$close) + sign(return_between(data, -1, 0))
    sharpe_of(position * return_between(data, 0, 1))
  }

  # The Sharpe ratios of following the last few days, and of betting against them.
  rules_study <- function(data, windows = c(1, 2, 5, 10, 20)) {
    gains <- return_between(data, 0, 1)
    sharpes <- vapply(windows, FUN.VALUE = 1, function(days) {
      sharpe_of(sign(return_between(data, -days, 0)) * gains)
    })
    stats::setNames(c(sharpes, -sharpes), paste(rep(c("with", "against"), each = 5), windows))
  }
  portfolio_study <- function(data) {
    gains <- return_between(data, 0, 1)
    by_rule <- vapply(c(1, 5, 20), FUN.VALUE = gains, function(days) {
      sign(return_between(data, -days, 0)) * gains
    })
    max(abs(apply(rowsum(by_rule, data$day, na.rm = TRUE), 2, sharpe_of)))
  }

  # With skill to find, the price is drawn towards the earnings.
  valued <- function(memory = 0, ...) {
    earnings <- exp(cumsum(stats::rnorm(500, 0, 0.002)))
    changes <- placebo_changes(500, ...)
    level <- if (memory == 0) cumsum(changes) else log(earnings) + stats::filter(changes, 0.95, "r")
    data.frame(day = 1:500, close = exp(as.double(level)), earnings = earnings)
  }
  valuation_study <- function(data) {
    stats::cor(log(data$earnings / data$close), return_between(data, 0, 5), use = "complete.obs")
  }
  with_volume <- function(memory = 0, ...) {
    volume <- c(stats::filter(stats::rnorm(500), 0.7, "recursive"))
    changes <- placebo_changes(500, ...) + memory * c(0, volume[-500]) / 100
    data.frame(day = 1:500, close = exp(cumsum(changes)), volume = exp(volume / 3))
  }
  volume_study <- function(data) {
    stats::cor(data$volume, return_between(data, 0, 5), use = "complete.obs")
  }
  ragged <- function(...) placebo_panel(400, 12, life = 200, holes = 0.02, ...)

  # `memory` is that of the market with skill to find. `...` go to placebo_test().
  case <- function(market, study, memory, ...) {
    list(
      results = function(n, memory = 0, storms = FALSE, leverage = FALSE) {
        tests <- lapply(seq_len(n), function(i) {
          data <- market(memory = memory, storms = storms, leverage = leverage)
          test_on_placebos(data, study, ..., times = 39)
        })
        c(
          alarms = mean(vapply(tests, function(test) any(test$p_value <= 0.05), NA)),
          placebo = mean(vapply(tests, function(test) mean(test$placebo), 1))
        )
      },
      memory = memory
    )
  }
  cases <- list(
    `refitted in purged k-fold; correlation` = case(
      placebo_walk,
      fitted_study(folds_of(purged_kfold, 5)),
      0.6
    ),
    `refitted in a walk; correlation` = case(
      placebo_walk,
      fitted_study(folds_of(walk_forward, 135, 60)),
      0.6
    ),
    `best of ten rules; Sharpe ratio` = case(placebo_walk, function(x) max(rules_study(x)), 0.25),
    `any of ten named rules; Sharpe ratio` = case(placebo_walk, rules_study, 0.25),
    `ragged panel, one factor, best of six rules; Sharpe ratio` = case(
      ragged,
      portfolio_study,
      0.3
    ),
    `the same panel; correlation over all rows` = case(ragged, following_study, 0.2),
    `earnings yield; correlation` = case(valued, valuation_study, 1, fixed = "earnings"),
    `leaks through random folds; correlation` = case(placebo_walk, random_folds_study, 0.6),
    `leaks through a centred mean; Sharpe ratio` = case(placebo_walk, centred_mean_study, 0.25),
    `20 assets that each lack 10% of days; correlation over all rows` = case(
      function(...) placebo_panel(150, 20, holes = 0.1, ...),
      following_study,
      0.4
    ),
    `a slow volume in values, five-day labels; correlation` = case(
      with_volume,
      volume_study,
      0.2,
      values = "volume"
    )
  )

  percent <- function(rate) sprintf("%.1f%%", 100 * rate)
  table_head(
    "study; score",
    "placebo score",
    "false alarms",
    "power",
    "false alarms with volatility clusters",
    "with skew and leverage too"
  )
  missed <- character()
  for (name in names(cases)) {
    set.seed(1)
    case <- cases[[name]]
    rate <- function(n, ...) case$results(n, ...)[["alarms"]]
    calm <- case$results(n_tests)
    power <- rate(n_tests / 10, case$memory)
    table_row(
      name,
      sprintf("%.2f", round(calm[["placebo"]], 2) + 0),
      percent(calm[["alarms"]]),
      percent(power),
      percent(rate(n_tests / 2, storms = TRUE)),
      percent(rate(n_tests / 2, storms = TRUE, leverage = TRUE))
    )
    if (calm[["alarms"]] > 0.07 || power < 0.4) missed <- c(missed, name)
  }
  if (length(missed) > 0) stop("Out of bounds: ", toString(missed), call. = FALSE)
})
