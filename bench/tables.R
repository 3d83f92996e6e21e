# Folds of tables that stay in Parquet, through DuckDB: Rscript bench/run.R tables [rows]
# It writes up to 2 GB under tempdir().

install_missing(c("dbplyr", "duckdb"))
n <- as.double(c(commandArgs(trailingOnly = TRUE)[-1], 1e8)[[1]])
connection <- DBI::dbConnect(duckdb::duckdb())

parquet_table <- function(select) {
  file <- tempfile(fileext = ".parquet")
  quoted <- DBI::dbQuoteString(connection, file)
  DBI::dbExecute(connection, sprintf("COPY (%s FROM range(%.0f) t(i)) TO %s", select, n, quoted))
  dplyr::tbl(connection, dplyr::sql(sprintf("SELECT * FROM read_parquet(%s)", quoted)))
}

# Seconds, the most that R's heap grew in megabytes, garbage included, and the queries made.
queries <- 0
invisible(suppressMessages(trace(
  "fetch",
  function() queries <<- queries + 1,
  where = asNamespace("purgefold"),
  print = FALSE
)))
cost <- function(job) {
  megabytes <- function(usage, column) sum(usage[, column] * c(56, 8)) / 1e6
  before <- megabytes(gc(reset = TRUE), "used")
  queries <<- 0
  time <- seconds_of(job)
  list(time = time, heap = megabytes(gc(), "max used") - before, queries = queries)
}

report <- function(name, floor, table, ...) {
  folds <- NULL
  make <- function() folds <<- combinatorial_purged_cv(table, ..., prediction_times = "time")
  made <- cost(make)
  audited <- cost(function() stopifnot(audit_splitter(folds)$temporal_leakage_free))
  table_row(
    name,
    format_seconds(made$time),
    sprintf("%.2f", made$time / floor),
    format_seconds(audited$time),
    sprintf("%.0f MB", max(made$heap, audited$heap)),
    paste(made$queries, "+", audited$queries)
  )
}

report_head <- function(what, floor_name, floor) {
  cat(sprintf(
    "\n%s rows of %s. %s: %s.\n",
    format(n, big.mark = ",", scientific = FALSE),
    what,
    floor_name,
    format_seconds(floor)
  ))
  table_head("folds", "making", "times that", "auditing", "peak heap", "queries")
}

# 251 days of trading hours, so that blocks end within a day, at uneven microseconds.
# Labels last up to ten minutes.
per_day <- ceiling(n / 251)
tick <- sprintf(
  "1704205800000000 + i // %1$.0f * 86400000000 + i %% %1$.0f * %2$.0f + (hash(i) %% %2$.0f)::BIGINT",
  per_day,
  floor(23400e6 / per_day)
)
ticks <- parquet_table(sprintf(
  "SELECT make_timestamp(%1$s) AS time, make_timestamp(%1$s + (hash(-i) %% 600000000)::BIGINT) AS until",
  tick
))
invisible(purged_kfold(dplyr::compute(head(ticks, 100)), prediction_times = time, purge = 0))
floor <- seconds_of(function() {
  dplyr::collect(dplyr::summarise(ticks, bars = dplyr::n_distinct(time, na.rm = TRUE)))
})
report_head("ticks", "One `count(DISTINCT time)`", floor)
report(
  "10 choose 2, label ends, 1% embargo",
  floor,
  ticks,
  10,
  2,
  embargo = 0.01,
  evaluation_times = "until"
)
report("10 choose 2, 5-minute horizon", floor, ticks, 10, 2, horizon = "5 min")
report("16 choose 2, 5-minute horizon", floor, ticks, 16, 2, horizon = "5 min")

# 5,000 days, sorted by asset.
day <- "DATE '2005-01-03' + (i % 5000)::INTEGER"
ends <- c(`of 5 days` = "5", `of 1 to 20 days` = "1 + (hash(i) % 20)::INTEGER")
for (length in names(ends)) {
  panel <- parquet_table(sprintf("SELECT %1$s AS time, %1$s + %2$s AS until", day, ends[[length]]))
  floor <- seconds_of(function() dplyr::collect(panel))
  report_head(paste("a daily panel with labels", length), "Collecting both columns", floor)
  report(
    "10 choose 2, label ends, 1% embargo",
    floor,
    panel,
    10,
    2,
    embargo = 0.01,
    evaluation_times = "until"
  )
}
DBI::dbDisconnect(connection)
