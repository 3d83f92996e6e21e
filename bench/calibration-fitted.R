# Studies that fit their models in every fold, on predictors made from the series that they are to
# predict. bench/calibration.R runs this.

# The log price of a market with clustered volatility (GARCH) and nothing to predict.
garch_prices <- function(n) {
  shocks <- stats::rnorm(n)
  variance <- 1
  for (t in seq_len(n)) {
    shocks[[t]] <- shocks[[t]] * sqrt(variance)
    variance <- 0.02 + 0.08 * shocks[[t]]^2 + 0.9 * variance
  }
  cumsum(shocks)
}

# 1,250 days with the change over the next 10, and the changes over some `lookbacks`. A lookback of
# Inf gives the price itself.
market <- function(lookbacks, n = 1250) {
  price <- garch_prices(n + 260)
  days <- 250 + seq_len(n)
  x <- vapply(lookbacks, function(k) price[days] - if (k < Inf) price[days - k] else 0, days + 0)
  change <- price[days + 10] - price[days]
  list(x = x, y = as.double(change > 0), change = change)
}

# Each column's own logistic regression, by Newton's method, for all columns at once.
logistic_models <- function(x, y, new) {
  a <- rep(0, ncol(x))
  b <- a
  linear <- function(x) rep(a, each = nrow(x)) + x * rep(b, each = nrow(x))
  for (step in 1:5) {
    p <- stats::plogis(linear(x))
    w <- p * (1 - p)
    s0 <- colSums(w)
    s1 <- colSums(w * x)
    s2 <- colSums(w * x * x) + 1e-9
    g0 <- colSums(y - p)
    g1 <- colSums((y - p) * x)
    a <- a + (s2 * g0 - s1 * g1) / (s0 * s2 - s1^2)
    b <- b + (s0 * g1 - s1 * g0) / (s0 * s2 - s1^2)
  }
  stats::plogis(linear(new))
}

# Bets against each column, and learns only its scale.
contrarian_models <- function(x, y, new) {
  stats::plogis(-new / rep(sqrt(colMeans(x^2)), each = nrow(new)) / 4)
}

set.seed(5)
check <- market(20)
stopifnot(all.equal(
  c(logistic_models(check$x, check$y, check$x)),
  unname(stats::fitted(stats::glm(check$y ~ check$x, family = "binomial"))),
  tolerance = 1e-6
))

# Fits `models` in each fold, and compares them. They are named 1, 2 and so on.
study <- function(data, folds, models, horizon, ...) {
  tested <- unlist(lapply(folds, `[[`, "test"))
  up <- do.call(
    rbind,
    lapply(folds, function(fold) {
      x <- data$x
      models(x[fold$train, , drop = FALSE], data$y[fold$train], x[fold$test, , drop = FALSE])
    })
  )
  rows <- data.frame(day = tested, rose = data$y[tested] == 1, p_TRUE = c(up), model = c(col(up)))
  forecasts <- as_predictions(
    rows,
    rose,
    p_TRUE,
    model = model,
    prediction_times = day,
    horizon = horizon
  )
  suppressWarnings(compare_models(forecasts, ...))
}

schemes <- lapply(
  list(
    `5 purged folds` = purged_kfold(1250, 5, horizon = 10),
    `yearly walk` = walk_forward(1250, 250, 250, horizon = 10),
    `quarterly walk` = walk_forward(1250, 250, 62, horizon = 10)
  ),
  fold_indices
)
momentum <- c(5, 10, 20, 60, 120)

report <- function(name, most, runs, run) {
  found <- rowMeans(replicate(runs, {
    found <- run()
    c(raises_alarm(found), mean(found$estimate))
  }))
  table_row(name, percent(found[[1]]), sprintf("%.3f", found[[2]]))
  require_rates(name, found[[1]], most = most)
}

table_head("AUC of five momentum models, against 0.5", "false alarms", "mean AUC")
fitters <- list(`logistic regressions` = logistic_models, `bets on reversal` = contrarian_models)
for (fitter in names(fitters)) {
  for (scheme in names(schemes)) {
    report(
      paste0(fitter, ", ", scheme),
      if (grepl("walk", scheme)) 0.1 else 0.08,
      1000,
      function() {
        study(
          market(momentum),
          schemes[[scheme]],
          fitters[[fitter]],
          10,
          metric = "roc_auc",
          benchmark = 0.5
        )
      }
    )
  }
}

set.seed(6)
table_head("other studies", "false alarms", "mean score")
for (scheme in names(schemes)[1:2]) {
  report(paste("AUC against a fitted base rate,", scheme), 0.08, 500, function() {
    data <- market(c(0, momentum))
    study(data, schemes[[scheme]], logistic_models, 10, metric = "roc_auc", benchmark = "1")
  })
}

# Every model has a useless predictor of its own, so the first is as good as any.
useless <- function(n, rate) {
  list(x = unskilled(n, 6, "independent"), y = as.double(stats::runif(n) < rate))
}
short <- fold_indices(purged_kfold(500, 5, horizon = 1))
report("AUC of useless predictors, 500 rows in 5 folds", 0.08, 1000, function() {
  study(useless(500, 0.3), short, logistic_models, 1, metric = "roc_auc", benchmark = "1")
})

# Each model sees the true log odds through noise of its own, and is recalibrated in each fold.
rare <- fold_indices(purged_kfold(2000, 5, horizon = 1))
rare_models <- function(x, y, new) {
  stats::plogis(new + rep(log(mean(y) / colMeans(stats::plogis(x))), each = nrow(new)))
}
report("log loss with 1% events, 2,000 rows in 5 folds", 0.08, 1000, function() {
  odds <- stats::rnorm(2000, -5.05)
  data <- list(
    x = odds + unskilled(2000, 6, "independent"),
    y = stats::rbinom(2000, 1, stats::plogis(odds))
  )
  study(data, rare, rare_models, 1, metric = "mn_log_loss", benchmark = "1")
})

# Twenty assets that share a market. Each model regresses the next 10 days' change on an earlier one.
panel_study <- function(metric) {
  assets <- replicate(20, market(momentum[1:3], 500), simplify = FALSE)
  shared <- market(momentum[1:3], 500)
  x <- do.call(rbind, lapply(assets, function(asset) asset$x + shared$x))
  y <- unlist(lapply(assets, function(asset) asset$change + shared$change))
  day <- rep(1:500, 20)
  folds <- walk_forward(10000, 100, 100, prediction_times = day, horizon = 10, series = FALSE)
  rows <- do.call(
    rbind,
    lapply(folds, function(fold) {
      slopes <- c(stats::cov(x[fold$train, ], y[fold$train])) / diag(stats::var(x[fold$train, ]))
      guess <- c(x[fold$test, ] %*% diag(slopes))
      data.frame(row = fold$test, model = rep(1:3, each = length(fold$test)), guess = guess)
    })
  )
  forecasts <- as_predictions(
    rows,
    y[row],
    guess,
    model = model,
    prediction_times = day[row],
    horizon = 10,
    series = (row - 1) %/% 500
  )
  suppressWarnings(compare_models(forecasts, metric = metric, benchmark = 0))
}
for (metric in c("rank_ic", "rsq")) {
  report(paste(metric, "of momentum in 20 assets, walk"), 0.08, 1000, function() panel_study(metric))
}

# These have no bound. They show where an error bar on saved predictions stops working: a predictor
# that moves as slowly as the history is long, ranked against outcomes that it was made from.
set.seed(7)
table_head("slow predictors, yearly walk", "false alarms", "mean score")
slow <- function(name, lookbacks, models, metric) {
  report(name, 1, 500, function() {
    study(market(lookbacks), schemes[[2]], models, 10, metric = metric, benchmark = 0.5)
  })
}
slow("AUC of a bet against the last 250 days", 250, contrarian_models, "roc_auc")
slow("AUC of a regression on the price", Inf, logistic_models, "roc_auc")
slow(
  "AUC of a bet against the price",
  Inf,
  function(x, y, new) stats::plogis(-new / 200),
  "roc_auc"
)
slow("Brier score of that bet", Inf, function(x, y, new) stats::plogis(-new / 200), "brier_class")
