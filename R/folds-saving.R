# How folds are saved. Their provenance is kept in an environment, the seal, because R saves an
# environment once however many folds refer to it. Besides the provenance, a seal holds:
#
# format   the saved format
# data     for splits, their data frame
# in_data  the columns of that frame which stand in for times, series and groups, by argument
# bare     an unsaved cache of the same seal without the data, once one is needed
# opened   an unsaved cache of the whole provenance and its plan

saved_format <- 3L

# Puts a provenance into its environment. Columns of `data` that hold the labels' times, series or
# groups are not stored a second time.
seal_provenance <- function(provenance, plan, data = NULL, is_split = !is.null(data)) {
  in_data <- if (!is.null(data)) columns_in_data(provenance, data)
  fields <- c(
    if (length(in_data) > 0) without_columns(provenance, names(in_data)) else provenance,
    list(format = saved_format, data = data, in_data = in_data)
  )
  # Reading a reference to our namespace loads the package, so a worker has the splits' methods.
  sealed <- list2env(fields, parent = if (is_split) topenv() else emptyenv(), hash = FALSE)
  keep_opened(sealed, provenance, plan)
  sealed
}

# A seal for splits whose data was replaced. It is made once, so that those splits still share one.
seal_without_data <- function(sealed) {
  if (is.null(cached_value(sealed[["bare"]]))) {
    opened <- open_seal(sealed, NULL)
    sealed$bare <- unsaved_cache(seal_provenance(opened$provenance, opened$plan, is_split = TRUE))
  }
  cached_value(sealed$bare)
}

# Keeps a seal's provenance and plan in memory, so that they are rebuilt only once after loading.
keep_opened <- function(sealed, provenance, plan) {
  opened <- list(provenance = provenance, plan = plan, sealed = sealed)
  # Seals of format 1 are locked, so they are read again each time.
  if (!environmentIsLocked(sealed)) {
    sealed$opened <- unsaved_cache(opened)
  }
  opened
}

# The columns of `data` from which the labels can be read again, named by their argument.
columns_in_data <- function(provenance, data) {
  columns <- unlist(lapply(provenance$binding$sources, `[[`, "column"))
  is_held <- function(arg) {
    switch(
      arg,
      prediction_times = TRUE,
      evaluation_times = "prediction_times" %in%
        names(columns) &&
        has_end_column(provenance$labels),
      identical(data[[columns[[arg]]]], provenance[[arg]])
    )
  }
  columns <- columns[columns %in% names(data)]
  columns[vapply(names(columns), is_held, NA)]
}

without_columns <- function(provenance, args) {
  if ("prediction_times" %in% args) {
    provenance$labels[c("start", "order")] <- list(NULL)
  }
  if ("evaluation_times" %in% args) {
    provenance$labels$horizon["ends"] <- list(NULL)
  }
  provenance[intersect(args, c("series", "groups"))] <- list(NULL)
  provenance
}

# The reverse of `without_columns()`: reads the labels from the saved frame again.
with_columns <- function(provenance, in_data, data, call) {
  column <- function(arg) {
    name <- in_data[[arg]]
    if (!is_unchanged(data[[name]], provenance$binding$checksums[[name]], NULL)) {
      stop_other_frame(name, call)
    }
    data[[name]]
  }
  times <- function(arg) if (arg %in% names(in_data)) read_times(column(arg), arg, call)
  for (arg in intersect(names(in_data), c("series", "groups"))) {
    provenance[[arg]] <- rlang::duplicate(column(arg))
  }
  if ("prediction_times" %in% names(in_data)) {
    starts <- times("prediction_times")
    ends <- times("evaluation_times")
    labels <- build_timeline(nrow(data), starts, ends, call = call, is_kept = TRUE)$labels
    provenance$labels[c("start", "order")] <- labels[c("start", "order")]
    if (!is.null(ends)) provenance$labels$horizon$ends <- labels$horizon$ends
  }
  provenance
}

# A fold's seal. In format 1 the attribute was called "recipe".
seal_of <- function(fold) {
  attr(fold, "provenance", exact = TRUE) %||% attr(fold, "recipe", exact = TRUE)
}

# A fold's `provenance` and `plan`, migrated and checked if they were saved. NULL for a fold that
# was made elsewhere.
open_seal <- function(sealed, call) {
  if (is.null(sealed)) {
    return(NULL)
  }
  opened <- if (is.environment(sealed)) cached_value(sealed[["opened"]])
  if (identical(opened$sealed, sealed)) {
    return(opened)
  }
  fields <- if (is.environment(sealed)) as.list(sealed)
  if (!is_number(fields[["format"]])) {
    stop_damaged("their record is unreadable", call)
  }
  if (fields$format > saved_format) {
    stop_input(
      "These folds were saved by a later version of purgefold.",
      i = "Update the package to open them.",
      call = call
    )
  }
  provenance <- read_provenance(fields, call)
  plan <- if (!is.null(provenance$labels)) {
    timeline <- revive_timeline(provenance$labels, provenance$margins, call)
    scheme <- provenance$scheme
    if (fields$format == 1 && identical(scheme$kind, "listed")) {
      scheme <- listed_scheme(
        timeline,
        fields$scheme[["candidates"]],
        fields$scheme[["tests"]],
        call
      )
    }
    new_plan(timeline, scheme, provenance$groups)
  }
  keep_opened(sealed, provenance, plan)
}

# A saved seal may be damaged in any way, so every failure to read it becomes one error.
read_provenance <- function(fields, call) {
  read <- function() {
    if (fields$format == 1) {
      fields <- from_format_1(fields)
    }
    if (fields$format == 2) {
      fields <- from_format_2(fields)
    }
    provenance <- do.call(
      new_provenance,
      fields[intersect(names(fields), names(formals(new_provenance)))],
      quote = TRUE
    )
    if (length(fields[["in_data"]]) > 0) {
      provenance <- with_columns(provenance, fields$in_data, fields$data, call)
    }
    if (isTRUE(is_valid_provenance(provenance))) provenance
  }
  provenance <- tryCatch(read(), error = function(error) {
    if (inherits(error, "purgefold_error")) stop(error)
  })
  provenance %||% stop_damaged("a part of their record is missing", call)
}

# In format 1 the labels also held the purge and the embargo, and fields that were NULL were left
# out.
from_format_1 <- function(fields) {
  old <- fields[["labels"]]
  if (is.null(old)) {
    return(fields)
  }
  extent <- function(name) do.call(new_extent, old[[name]])
  fields$labels <- new_labels(
    old[["n"]],
    old[["type"]],
    old[["start"]],
    extent("horizon"),
    old[["order"]]
  )
  fields$labels$tolerance <- old[["tolerance"]]
  fields$margins <- new_margins(extent("purge"), extent("embargo"), old[["follows_purge"]])
  scheme <- fields[["scheme"]]
  kept <- scheme[intersect(names(scheme), names(formals(new_scheme)))]
  fields$scheme <- do.call(
    new_scheme,
    c(kept, list(table = if (!is.null(scheme[["offsets"]])) scheme))
  )
  fields
}

# Whether two seals are copies of one, as when folds come back from workers.
is_same_seal <- function(a, b) {
  is.environment(a) &&
    is.environment(b) &&
    identical(saved_fields(a), saved_fields(b), single.NA = FALSE)
}

saved_fields <- function(sealed) mget(setdiff(ls(sealed), "bare"), sealed)

# Format 2 had no censoring, so its margins lack the cutoffs.
from_format_2 <- function(fields) {
  if (!is.null(fields[["margins"]])) {
    fields$margins["cutoffs"] <- list(NULL)
  }
  fields
}
