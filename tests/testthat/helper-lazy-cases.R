# Random tables and calls, for comparing lazy folds with those made in memory.

# Unsorted rows with ties and holes. Times lie on a grid, so that labels often end exactly at a bar,
# and date-times are then a microsecond off it at random. They pass a clock change in New York.
random_rows <- function(kind, zone, has_open_labels) {
  n <- sample(80:200, 1)
  steps <- sample(pick(40, 150, 600), n, replace = TRUE)
  ends <- steps + pick(3, sample(0:4, n, replace = TRUE), stats::rgeom(n, 0.2))
  if (has_open_labels) {
    ends[steps > stats::quantile(steps, pick(0, 0.9)) & stats::runif(n) < 0.05] <- Inf
  }
  jitter <- if (kind == "datetime") pick(0, 1)
  times <- function(steps) {
    switch(
      kind,
      date = as.Date("2023-12-20") + steps,
      number = 10 * steps - 200,
      datetime = .POSIXct(1730000000 + 10800 * steps + 1e-6 * rbinom(n, jitter, 0.5), zone)
    )
  }
  rows <- data.frame(id = seq_len(n), at = times(steps), until = times(ends))
  rows$until[rows$until < rows$at] <- rows$at[rows$until < rows$at]
  rows
}

# `start` is a time in the data.
random_call <- function(kind, start) {
  timed <- function(size) {
    switch(
      kind,
      date = pick(
        paste(size, "days"),
        paste(24 * size + 12, "hours"),
        if (size > 2) "1 month" else "1 day"
      ),
      number = I(pick(10, 7.5) * size),
      datetime = pick(paste(3 * size, "hours"), paste(ceiling(size / 8), "days"))
    )
  }
  margin <- function() pick(0, sample(4, 1), 0.05, timed(sample(4, 1)), timed(1))
  labels <- pick(
    list(evaluation_times = "until"),
    list(evaluation_times = "until"),
    list(horizon = sample(0:5, 1)),
    list(horizon = timed(sample(4, 1)))
  )
  margins <- list(purge = margin(), embargo = margin(), embargo_from = pick("purge", "test"))
  windows <- pick(
    list(train = pick(20, timed(24)), test = 6, step = pick(6, 25)),
    list(train = pick(20, timed(24)), test = timed(pick(2, 8)), step = timed(pick(8, 30)))
  )
  test_start <- pick(NULL, start)
  windows <- c(windows, window = pick("rolling", "expanding", "refill"), n_splits = pick(NULL, 2))
  call <- pick(
    rlang::call2("train_test_split", test_size = pick(0.3, 5, timed(10)), gap = margin()),
    rlang::call2("train_test_split", test_start = start, gap = margin()),
    rlang::call2(
      "walk_forward",
      !!!windows,
      test_start = test_start,
      purge = margin(),
      partial = pick(TRUE, FALSE)
    ),
    rlang::call2("purged_kfold", n_splits = sample(2:4, 1), !!!margins),
    rlang::call2("combinatorial_purged_cv", n_groups = 4, n_test_groups = 2, !!!margins)
  )
  rlang::call_modify(call, data = quote(data), prediction_times = "at", series = FALSE, !!!labels)
}

# The folds that `call` makes of `data`, or the message of its error.
try_split <- function(call, data) {
  tryCatch(
    suppressWarnings(eval(call, list(data = data)), classes = "purgefold_warning"),
    purgefold_error_input = conditionMessage
  )
}

# Runs `check(memory, lazy, info, is_exact)` on the folds of random calls. Both must refuse the
# same calls in the same words.
for_random_folds <- function(engine, seeds, check) {
  skip_without_engine(engine)
  for (seed in seeds) {
    local({
      withr::local_seed(seed)
      is_sketched <- seed %% 4 != 0
      if (is_sketched) {
        local_small_buckets()
      }
      kind <- c("datetime", "date", "number")[[seed %% 3 + 1]]
      rows <- random_rows(kind, collected_zone(engine, "America/New_York"), seed %% 2 == 0)
      if (kind != "number" && engine %in% c("arrow", "spark")) {
        rows$until[is.infinite(rows$until)] <- max(rows$at) + if (kind == "date") 9000 else 1e9
      }
      call <- random_call(kind, sort(rows$at)[[60]])
      memory <- try_split(call, rows)
      lazy <- try_split(call, lazy_table(rows, engine))
      if (is.character(memory) || is.character(lazy)) {
        expect_identical(lazy, memory, info = paste("seed", seed))
      } else {
        check(memory, lazy, paste("seed", seed), is_exact = kind == "date" || !is_sketched)
      }
    })
  }
}

# Fewer where each query takes longer.
case_count <- function(engine) c(duckdb = 24, arrow = 18, postgres = 48, spark = 18)[[engine]]

expect_same_rows <- function(memory, lazy, info = NULL, ...) {
  sides <- function(folds, read) {
    folds <- if (inherits(folds, c("purgefold_fold", "purgefold_lazy_fold"))) list(folds) else folds
    lapply(folds, function(fold) list(train = read(fold$train), test = read(fold$test)))
  }
  expect_identical(sides(lazy, lazy_ids), sides(fold_indices(memory), identity), info = info)
}

# Allows for the differences that `?"purgefold-lazy"` lists.
expect_same_audit <- function(memory, lazy, ..., info = NULL) {
  expected <- c(as.data.frame(audit_splitter(memory, ...)))
  found <- c(as.data.frame(audit_splitter(lazy, ...)))
  expected$train_block_count[is.na(found$train_block_count)] <- NA
  expected$embargo_respected[expected$leaking_rows > 0 & !found$embargo_respected] <- FALSE
  expect_equal(found, expected, tolerance = 1e-15, info = info)
}

# `split(data)` must give the same folds of `table` as of its rows once collected.
expect_as_collected <- function(table, split, info = NULL) {
  rows <- suppressWarnings(as.data.frame(dplyr::collect(table)))
  memory <- split(rows[order(rows$id), ])
  lazy <- split(table)
  expect_same_rows(memory, lazy, info)
  found <- audit_splitter(lazy)
  expected <- audit_splitter(memory)
  for (column in c("final_train_size", "test_size", "leaking_rows")) {
    expect_identical(found[[column]], expected[[column]], info = info)
  }
}

# `table` with its columns `at` and `until` cast to an SQL type.
cast_times <- function(table, type) {
  connection <- dbplyr::remote_con(table)
  cast <- function(column) {
    dplyr::sql(sprintf("CAST(%s AS %s)", DBI::dbQuoteIdentifier(connection, column), type))
  }
  dplyr::mutate(table, at = !!cast("at"), until = !!cast("until"))
}

daily_rows <- function(n = 40) {
  days <- as.Date("2024-01-01") + seq_len(n)
  data.frame(id = seq_len(n), at = days, until = days + 2)
}

kfold_of <- function(data, ...) {
  purged_kfold(data, 3, ..., prediction_times = "at", evaluation_times = "until")
}

expect_refused <- function(object, regexp) {
  expect_error(object, regexp, class = "purgefold_error_input")
}
