# Folds of tables that stay in Parquet, through DuckDB: Rscript bench/run.R tables [rows]
# It writes up to 3 GB under tempdir().

install_missing(c("dbplyr", "duckdb"))
n <- as.double(c(commandArgs(trailingOnly = TRUE)[-1], 1e8)[[1]])
connection <- DBI::dbConnect(duckdb::duckdb())

parquet_table <- function(select, rows = n) {
  file <- tempfile(fileext = ".parquet")
  quoted <- DBI::dbQuoteString(connection, file)
  DBI::dbExecute(connection, sprintf("COPY (%s FROM range(%.0f) t(i)) TO %s", select, rows, quoted))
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
    sprintf("%.2f", floor / made$time),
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
  table_head("folds", "making", "ratio", "auditing", "peak heap", "queries")
}

report_ends <- function(floor, table) {
  name <- "10 choose 2, label ends, 1% embargo"
  report(name, floor, table, 10, 2, embargo = 0.01, evaluation_times = "until")
}

# `tick` is SQL for the time of row `i`, and `longest` the longest label, both in microseconds.
tick_table <- function(tick, longest = 6e8, rows = n) {
  until <- sprintf("%s + (hash(-i) %% %.0f)::BIGINT", tick, longest)
  select <- sprintf("SELECT make_timestamp(%s) AS time, make_timestamp(%s) AS until", tick, until)
  parquet_table(select, rows)
}

count_distinct <- function(ticks) {
  seconds_of(function() {
    dplyr::collect(dplyr::summarise(ticks, bars = dplyr::n_distinct(time, na.rm = TRUE)))
  })
}

# 251 days of trading hours, so that blocks end within a day, at uneven microseconds.
# Labels last up to ten minutes.
per_day <- ceiling(n / 251)
tick <- sprintf(
  "1704205800000000 + i // %1$.0f * 86400000000 + i %% %1$.0f * %2$.0f + (hash(i) %% %2$.0f)::BIGINT",
  per_day,
  floor(23400e6 / per_day)
)
ticks <- tick_table(tick)
invisible(purged_kfold(dplyr::compute(head(ticks, 100)), prediction_times = time, purge = 0))
floor <- count_distinct(ticks)
report_head("ticks", "One `count(DISTINCT time)`", floor)
report_ends(floor, ticks)
report("10 choose 2, 5-minute horizon", floor, ticks, 10, 2, horizon = "5 min")

# The same kind of ticks, stored one asset after another, which takes longer to sort.
tick <- sprintf(
  "1704205800000000 + i %% %1$.0f * %2$.0f + (hash(i) %% %2$.0f)::BIGINT",
  ceiling(n / 500),
  floor(3e13 / ceiling(n / 500))
)
ticks <- tick_table(tick)
floor <- count_distinct(ticks)
report_head("ticks sorted by asset", "One `count(DISTINCT time)`", floor)
report_ends(floor, ticks)

# 5,000 days, sorted by asset.
day <- "DATE '2005-01-03' + (i % 5000)::INTEGER"
ends <- c(`of 5 days` = "5", `of 1 to 20 days` = "1 + (hash(i) % 20)::INTEGER")
for (length in names(ends)) {
  panel <- parquet_table(sprintf("SELECT %1$s AS time, %1$s + %2$s AS until", day, ends[[length]]))
  floor <- seconds_of(function() dplyr::collect(panel))
  report_head(paste("a daily panel with labels", length), "Collecting both columns", floor)
  report_ends(floor, panel)
}

cat("\nWalks over a million ticks a minute apart, with labels of up to ten hours.\n")
table_head("windows", "making", "times that of 100", "auditing")
ticks <- tick_table("1700000000000000 + i * 60000000 + (hash(i) % 50000000)::BIGINT", 36e9, 1e6)
for (windows in c(100, 1000, 10000)) {
  folds <- NULL
  made <- seconds_of(function() {
    folds <<- walk_forward(
      ticks,
      1e5,
      9e5 / windows,
      prediction_times = time,
      evaluation_times = until
    )
  })
  if (windows == 100) {
    fewest <- made
  }
  audited <- seconds_of(function() stopifnot(audit_splitter(folds)$temporal_leakage_free))
  table_row(windows, format_seconds(made), sprintf("%.1f", made / fewest), format_seconds(audited))
}
DBI::dbDisconnect(connection)
