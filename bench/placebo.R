# What placebo_test() adds to the user's study: time, memory, runs, and the gain from daemons.

source("tests/testthat/helper-placebo.R")
set.seed(1)

# Processor time, which other work on the machine disturbs less than the clock's.
cpu_seconds <- function(job) sum(system.time(job())[c("user.self", "sys.self")])

# A study that takes no time, and that no placebo beats, so that all of them are run.
idle_study <- function() {
  run <- 0
  function(data) {
    run <<- run + 1
    -run
  }
}

with_candles <- function(data) {
  spread <- function() exp(stats::rexp(nrow(data), 200))
  transform(
    data,
    open = close * spread() / spread(),
    high = close * spread(),
    low = close / spread(),
    volume = stats::rpois(nrow(data), 1000)
  )
}

by_date <- function(data) `rownames<-`(data[order(data$day), ], NULL)
panel <- placebo_panel(2500, 400)
panel$asset <- sprintf("asset %03d", panel$asset)
shapes <- list(
  `one series` = data.frame(day = 1:1e6, close = exp(cumsum(stats::rnorm(1e6, 0, 1e-4)))),
  `400 assets, by asset` = panel,
  `400 assets, by date` = by_date(panel),
  `400 assets, five columns` = with_candles(panel),
  `1,900 assets that come and go` = placebo_panel(2500, 1900, life = 570, holes = 0.02),
  `10,000 assets at times of their own` = data.frame(
    asset = rep(1:1e4, each = 100),
    day = sample(1e6),
    close = exp(stats::rnorm(1e6, 0, 0.01))
  )
)

table_head("a million rows", "set-up", "each placebo", "`data[sample(nrow(data)), ]`", "ratio")
for (name in names(shapes)) {
  data <- shapes[[name]]
  run <- function(times) {
    placebo_test(
      data,
      idle_study(),
      prediction_times = day,
      series = if ("asset" %in% names(data)) asset,
      prices = tidyselect::any_of(c("close", "open", "high", "low")),
      values = tidyselect::any_of("volume"),
      better = "higher",
      times = times
    )
  }
  once <- min(replicate(2, cpu_seconds(function() run(1))))
  each <- (cpu_seconds(function() run(41)) - once) / 40
  shuffle <- cpu_seconds(function() {
    for (i in 1:10) {
      data[sample(nrow(data)), ]
    }
  }) /
    10
  table_row(name, format_seconds(c(once - each, each, shuffle)), sprintf("%.2f", each / shuffle))
}

table_head(
  "placebos of a million rows",
  "memory in use during the last, above that before the call"
)
for (times in c(10, 200)) {
  used <- function() sum(gc()[, "used"] * c(56, 8)) / 1e6
  idle <- idle_study()
  before <- used()
  study <- function(data) {
    score <- idle(data)
    if (score == -times - 1) {
      during <<- used()
    }
    score
  }
  test_on_placebos(panel, study, times = times)
  table_row(times, sprintf("%.0f MB", during - before))
}
rm(shapes, panel, data)

runs <- replicate(400, max(generics::tidy(test_on_placebos(placebo_walk(100)))$run))
table_head("placebos allowed", "run on noise, on average")
table_row(199, sprintf("%.0f", mean(runs)))

# Both have skill, so that all the placebos are run.
studies <- list(
  `sleeps for 0.1 s` = function(data) {
    Sys.sleep(0.1)
    following_study(data)
  },
  computes = function(data) {
    for (i in 1:250) {
      sort(stats::runif(1e4))
    }
    following_study(data)
  }
)
data <- placebo_walk(memory = 0.3)
timed <- function(study) {
  set.seed(2)
  seconds <- system.time(result <- test_on_placebos(data, study, times = 99))[["elapsed"]]
  list(seconds = seconds, result = result)
}
alone <- lapply(studies, timed)
mirai::daemons(2)
shared <- lapply(studies, timed)
mirai::daemons(0)
table_head("99 placebos of a study that", "no daemons", "two daemons", "gain", "same result")
for (name in names(studies)) {
  times <- c(alone[[name]]$seconds, shared[[name]]$seconds)
  table_row(
    name,
    format_seconds(times),
    sprintf("%.1fx", times[[1]] / times[[2]]),
    identical(alone[[name]]$result, shared[[name]]$result)
  )
}
