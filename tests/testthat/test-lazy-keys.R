skip_on_cran()

# Times a few hundred nanoseconds apart, from `origin` microseconds on, in a table of `engine`.
nanosecond_table <- function(origin, engine) {
  at <- bit64::as.integer64(origin) * 1000L + sample(40000L, 120)
  rows <- data.frame(id = 1:120, at = at, until = at + sample(0:3000, 120))
  if (engine == "arrow") {
    type <- arrow::timestamp("ns", "UTC")
    return(arrow::arrow_table(rows)$cast(arrow::schema(
      id = arrow::int32(),
      at = type,
      until = type
    )))
  }
  rows[c("at", "until")] <- lapply(rows[c("at", "until")], as.character)
  table <- cast_times(lazy_table(rows, engine), "BIGINT")
  dplyr::mutate(table, at = make_timestamp_ns(at), until = make_timestamp_ns(until))
}

for (engine in intersect(lazy_engines(), c("duckdb", "arrow"))) {
  test_that(paste("nanoseconds are rounded as in memory, also before 1970:", engine), {
    skip_without_engine(engine)
    local_small_buckets()
    withr::local_seed(1)
    for (origin in c(1.7e15, -20, -5e15)) {
      table <- nanosecond_table(origin, engine)
      expect_as_collected(table, function(data) kfold_of(data, purge = "1 us"), origin)
    }
  })
}

test_that("Arrow's two columns may differ in unit and zone", {
  skip_without_engine("arrow")
  withr::local_seed(1)
  at <- .POSIXct(1.7e9 + 1:60, "UTC")
  rows <- data.frame(id = 1:60, at = at, until = at + sample(0:4, 60, replace = TRUE))
  stamp <- arrow::timestamp
  types <- list(
    list(at = stamp("s", "Asia/Tokyo"), until = stamp("ns", "America/New_York")),
    list(at = stamp("ns", "UTC"), until = stamp("ms")),
    list(at = stamp("us"), until = stamp("s", "UTC"))
  )
  for (pair in types) {
    # The year 9999 is past the last time that nanoseconds can hold.
    rows$until[[55]] <- if (pair$until$unit() == arrow::TimeUnit$NANO) at[[60]] else Inf
    table <- arrow_rows(rows)$cast(arrow::schema(c(id = arrow::int32(), pair)))
    expect_as_collected(table, function(data) kfold_of(data, purge = "1 sec"))
  }
})

for (engine in lazy_engines()) {
  test_that(paste("32-bit floats are exact or refused:", engine), {
    skip_without_engine(engine)
    floats <- function(at) {
      rows <- data.frame(id = seq_along(at), at = at, until = at + 256)
      if (engine != "arrow") {
        return(cast_times(lazy_table(rows, engine), "REAL"))
      }
      type <- arrow::float32()
      arrow_rows(rows)$cast(arrow::schema(id = arrow::int32(), at = type, until = type))
    }
    expect_as_collected(floats(2^24 - 128 * 1:40), kfold_of)
    expect_refused(kfold_of(floats(1.7e9 + 128 * 1:40)), "cannot hold every whole number")
  })

  test_that(paste("64-bit integers may start the test, and their largest is open:", engine), {
    skip_without_engine(engine)
    at <- bit64::as.integer64(1.7e12) + 1:40
    rows <- data.frame(id = 1:40, at = at, until = at + 2L)
    rows$until[c(5, 38)] <- bit64::lim.integer64()[[2]]
    table <- if (engine == "arrow") {
      arrow::arrow_table(rows)
    } else {
      text <- transform(rows, at = as.character(at), until = as.character(until))
      cast_times(lazy_table(text, engine), "BIGINT")
    }
    split <- function(data) {
      train_test_split(data, test_start = at[[30]], prediction_times = at, evaluation_times = until)
    }
    expect_same_rows(split(rows), split(table))
    walk <- function(data) {
      walk_forward(data, 20, 5, purge = I(1), prediction_times = at, evaluation_times = until)
    }
    expect_same_rows(walk(rows), walk(table))
    expect_true(all(audit_splitter(walk(table))$temporal_leakage_free))
  })
}

test_that("Spark's timestamps without a zone are refused, with a way out that works", {
  skip_if_not("spark" %in% lazy_engines(), "tools/test-servers.sh starts Spark")
  at <- .POSIXct(1.7e9 + 3600 * 1:40, "UTC")
  rows <- data.frame(id = 1:40, at = at, until = at + 7200)
  table <- cast_times(lazy_table(rows, "spark"), "TIMESTAMP_NTZ")
  expect_refused(kfold_of(table), "TIMESTAMP_NTZ")
  zoned <- dplyr::mutate(table, at = to_timestamp(at), until = to_timestamp(until))
  expect_same_rows(kfold_of(rows), kfold_of(zoned))
})
