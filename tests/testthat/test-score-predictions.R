skip_without("yardstick")

# Two tools' forecasts of three shops, one and four days on. Each is better at one step.
shop_forecasts <- function(n = 80) {
  set.seed(1)
  rows <- expand.grid(
    origin = days(seq_len(n)),
    shop = c("x", "y", "z"),
    step = c(1, 4),
    tool = c("near", "far"),
    stringsAsFactors = FALSE
  )
  rows$sales <- sin(as.double(rows$origin + rows$step) * match(rows$shop, letters))
  is_good <- (rows$step == 1) == (rows$tool == "near")
  rows$guess <- rows$sales + rnorm(nrow(rows), sd = ifelse(is_good, 1, 2))
  rows
}

read_shops <- function(rows, estimate = "guess", series = "shop") {
  as_predictions(
    rows,
    "sales",
    !!estimate,
    model = "tool",
    prediction_times = "origin",
    evaluation_times = rows$origin + rows$step,
    series = !!series
  )
}

test_that("forecasts are matched whatever their order, and compared step by step", {
  rows <- shop_forecasts()
  found <- compared(read_shops(rows), metric = "mae", by = step)
  expected <- aggregate(abs(sales - guess) ~ step + tool, rows, mean)
  expect_equal(found$estimate, expected[[3]])
  expect_identical(found$in_best_set, c(FALSE, TRUE, TRUE, FALSE))
  shuffled <- read_shops(rows[sample(nrow(rows)), ])
  expect_equal(compared(shuffled, metric = "mae", by = step), found)
  expect_identical(grounds_of(compared(read_shops(rows[rows$step == 4, ])))$blocks, 8)
  expect_input_error(compare_models(shuffled, by = tool), "differs between the models")
  expect_input_error(compare_models(shuffled, horizon = 2), "has the label ends")
})

test_that("only shared forecasts are scored, and the print says what was left out", {
  rows <- shop_forecasts()
  rows$sales[rows$origin == days(80)] <- NA
  rows$guess[rows$tool == "near" & rows$origin == days(40) & rows$shop == "x"] <- NA
  ragged <- rows[rows$tool == "near" | rows$origin > days(10), ]
  expect_snapshot(read_shops(ragged))
  shared <- subset(rows, origin > days(10) & !is.na(sales) & !(origin == days(40) & shop == "x"))
  found <- compared(read_shops(ragged))
  expect_equal(figures_of(found), figures_of(compared(read_shops(shared))))
  expect_match(comparison_notes(found), "far lacks 60, near lacks 2", all = FALSE)
  against <- compared(read_shops(ragged), benchmark = ragged$sales + 1)
  expect_equal(grounds_of(against)$benchmark_estimate, 1)
  rows$guess[rows$tool == "far"] <- NA
  expect_warning(read_shops(rows), "no predictions: far", class = "purgefold_warning")
})

test_that("a data.table that is sorted afterwards changes nothing", {
  skip_without("data.table")
  table <- data.table::as.data.table(shop_forecasts())
  forecasts <- read_shops(table)
  before <- compared(forecasts, by = step)
  data.table::setorderv(table, "guess")
  expect_identical(compared(forecasts, by = step), before)
})

test_that("rank_ic is the mean of the bars' rank correlations", {
  set.seed(1)
  rows <- expand.grid(origin = days(1:40), shop = letters[1:9], step = 1, tool = "one")
  rows <- rows[sample(360, 300), ]
  rows$sales <- round(rnorm(300), 1) * (rows$origin != days(1))
  rows$guess <- round(rows$sales + rnorm(300)) * (rows$origin != days(2))
  bars <- split(rows, rows$origin)[-1]
  ic <- sapply(bars, function(bar) suppressWarnings(cor(bar$sales, bar$guess, method = "spearman")))
  expect_equal(
    figures_of(compared(read_shops(rows), metric = "rank_ic", benchmark = 0)),
    figures_of(compared(replace(ic, is.na(ic), 0), better = "higher", benchmark = 0))
  )
  expect_input_error(compare_models(read_shops(shop_forecasts()), metric = "rank_ic"), "each step")
  one <- read_shops(rows[rows$shop == "a", ])
  expect_input_error(compare_models(one, metric = "rank_ic"), "several series")
})

test_that("the interval of a strong rsq is close to Fisher's", {
  rows <- signal_data(2000)
  read <- as_predictions(rows, y, x, prediction_times = day, horizon = 1)
  found <- compared(read, metric = "rsq")
  expected <- cor.test(rows$x, rows$y)
  expect_equal(found$estimate, unname(expected$estimate^2))
  expect_equal(found$upper - found$lower, diff(expected$conf.int^2), tolerance = 0.15)
})

test_that("classes and probabilities are read by their names, or else by the levels", {
  rows <- signal_data(100)
  rows$prob.yes <- plogis(2 * rows$x - 1)
  rows$prob.no <- 1 - rows$prob.yes
  rows$called <- ifelse(rows$prob.yes > 0.5, "yes", "no")
  score <- function(truth, estimate, ...) {
    read <- as_predictions(rows, {{ truth }}, {{ estimate }}, prediction_times = day, horizon = 1)
    compared(read, ...)$estimate
  }
  brier <- mean((rows$prob.yes - (rows$event == "yes"))^2)
  expect_equal(score(event, prob.yes), brier)
  expect_equal(score(event, c(prob.yes, prob.no)), brier)
  expect_equal(score(event, prob.yes:prob.no), brier)
  expect_equal(score(event, prob.no + 0), brier)
  expect_equal(score(event == "yes", prob.yes), brier)
  expect_equal(score(as.character(event), prob.yes), brier)
  expect_equal(score(as.character(event), called), mean(rows$called == rows$event))
  expect_equal(score(event, c(called, prob.yes), metric = "accuracy"), score(event, called))
  expect_warning(score(event, prob.yes + 0), "fits \"yes\" better", class = "purgefold_warning")
  expect_input_error(score(as.character(event), prob.no + 0), "which class")
  expect_input_error(score(event, x), "from 0 to 1")
  expect_input_error(score(event, toupper(called)), "one of the classes")
  expect_input_error(score(level, prob.yes), "each class")
  expect_input_error(score(event, called, metric = "roc_auc"), "lack")
})

test_that("a group with one class has no AUC, and the others still do", {
  rows <- transform(signal_data(200), p_yes = plogis(x))
  read <- as_predictions(rows, event, p_yes, prediction_times = day, horizon = 1)
  expect_warning(found <- compared(read, metric = "roc_auc", by = y > 2), "TRUE: the score is")
  expect_identical(is.na(found$estimate), c(FALSE, TRUE))
})

test_that("tables that cannot be matched are refused with the cause", {
  rows <- shop_forecasts(10)
  changed <- function(...) transform(rows, ...)
  wide <- rows
  wide$guess <- cbind(rows$guess, rows$guess)
  expect_snapshot({
    refusal(read_shops(rows[c(1:120, 7), ]))
    refusal(read_shops(rows, series = NULL))
    refusal(read_shops(changed(sales = ifelse(tool == "far", exp(sales), sales))))
    refusal(read_shops(wide))
    refusal(read_shops(changed(origin = origin + 100 * (tool == "far"))))
    refusal(read_shops(rows, "shop"))
    refusal(read_shops(changed(guess = NA_real_)))
    refusal(as_predictions(rows, sales, guess, model = tool, prediction_times = origin))
  })
  hourly <- data.frame(time = new_york("2024-01-01") + 3600 * 1:9, y = 1:9)
  expect_input_error(as_predictions(hourly, y, y, prediction_times = time, horizon = 2), "series")
  single <- changed(sales = ifelse(tool == "far", signif(sales, 7), sales))
  expect_s3_class(read_shops(single), "purgefold_predictions")
})
