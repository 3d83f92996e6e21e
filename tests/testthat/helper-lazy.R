# DuckDB and Arrow are embedded. tools/test-servers.sh starts the other two, and names them here.
lazy_engines <- function() strsplit(Sys.getenv("PURGEFOLD_ENGINES", "duckdb,arrow"), ",")[[1]]

skip_without_engine <- function(engine) {
  driver <- switch(engine, postgres = "RPostgres", spark = "sparklyr", engine)
  for (package in c("dplyr", "bit64", if (engine != "arrow") c("DBI", "dbplyr"), driver)) {
    skip_if_not_installed(package)
  }
  # Its threads for input and output only wait, and with two of those its head() never returns.
  if (engine == "arrow") {
    arrow::set_cpu_count(2)
  }
}

connect_duckdb <- function(file = ":memory:", read_only = FALSE, ...) {
  DBI::dbConnect(duckdb::duckdb(file, read_only, config = list(threads = "2")), ...)
}

connect_spark <- function() {
  config <- sparklyr::spark_config()
  config$spark.ui.enabled <- "false"
  config$spark.driver.bindAddress <- "127.0.0.1"
  config$spark.driver.host <- "127.0.0.1"
  config$sparklyr.gateway.address <- "127.0.0.1"
  config$sparklyr.gateway.port <- Sys.getenv("PURGEFOLD_SPARK_PORT")
  config$sparklyr.connect.timeout <- 300
  config$sparklyr.connect.enablehivesupport <- FALSE
  config$spark.sql.warehouse.dir <- tempfile()
  config$spark.sql.session.timeZone <- "Asia/Kolkata"
  # Plans and generated code cost more than they save on a few hundred rows.
  config$spark.sql.shuffle.partitions <- 1
  config$spark.sql.adaptive.enabled <- "false"
  config$spark.sql.codegen.wholeStage <- "false"
  # sparklyr warns that it finds no address for the UI, which is off.
  suppressWarnings(withr::with_dir(tempdir(), sparklyr::spark_connect("local[1]", config = config)))
}

connections <- new.env()

lazy_connection <- function(engine) {
  if (is.null(connections[[engine]])) {
    connection <- switch(
      engine,
      duckdb = connect_duckdb(),
      postgres = DBI::dbConnect(RPostgres::Postgres(), timezone = "America/New_York"),
      spark = connect_spark()
    )
    disconnect <- if (engine == "spark") sparklyr::spark_disconnect else DBI::dbDisconnect
    withr::defer(disconnect(connection), teardown_env())
    connections[[engine]] <- connection
  }
  connections[[engine]]
}

# `frame` in an engine. Times go in as text and are cast there, so that no driver rounds them.
lazy_table <- function(frame, engine) {
  if (engine == "arrow") {
    return(arrow::InMemoryDataset$create(arrow_rows(frame)))
  }
  connections$count <- sum(connections$count, 1)
  name <- paste0("rows_", connections$count)
  times <- Filter(function(x) inherits(x, c("Date", "POSIXct")), frame)
  frame[names(times)] <- lapply(
    times,
    time_text,
    if (engine == "spark") "9999-12-30" else "infinity"
  )
  cast <- function(x, column) {
    timestamp <- switch(engine, postgres = "timestamptz", spark = "to_timestamp", "as.POSIXct")
    call(if (inherits(x, "Date")) "as.Date" else timestamp, as.name(column))
  }
  table <- dplyr::copy_to(lazy_connection(engine), frame, name)
  table <- dplyr::mutate(table, !!!Map(cast, times, names(times)))
  if (engine == "spark") table else dplyr::compute(table, name = paste0(name, "_times"))
}

microseconds <- function(x) round(as.double(x) * 1e6)

time_text <- function(x, open) {
  text <- if (inherits(x, "Date")) {
    format(x)
  } else {
    seconds <- format(.POSIXct(microseconds(x) %/% 1e6, "UTC"), "%F %T")
    sprintf("%s.%06.0f+00:00", seconds, microseconds(x) %% 1e6)
  }
  replace(replace(text, is.na(x), NA), is.infinite(x), open)
}

# Spark and Arrow have no infinite time, so their users end open labels in the year 9999.
last_day <- 2932895

arrow_rows <- function(frame) {
  columns <- lapply(frame, function(x) {
    if (inherits(x, "Date")) {
      arrow::Array$create(.Date(pmin(as.double(x), last_day)))
    } else if (inherits(x, "POSIXct")) {
      micros <- bit64::as.integer64(pmin(microseconds(x), last_day * 86400e6))
      arrow::Array$create(micros)$cast(arrow::timestamp("us", attr(x, "tzone")))
    } else {
      x
    }
  })
  arrow::arrow_table(!!!columns)
}

# The zone in which an engine hands back date-times that were stored in `zone`.
collected_zone <- function(engine, zone) {
  switch(engine, duckdb = "UTC", postgres = "America/New_York", spark = "", zone)
}

lazy_ids <- function(table) sort(dplyr::pull(dplyr::collect(dplyr::select(table, "id"))))

# So few that a table of a hundred rows is sketched as a large one is.
local_small_buckets <- function(frame = parent.frame()) {
  local_mocked_bindings(
    bucket_limits = function() list(coarse = 4, exact = 12, held = 1e4),
    .env = frame
  )
}
