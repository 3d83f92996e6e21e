# Which model each row of paths or returns belongs to, and returns as tables to score.

result_columns <- c("path", "time", ledger_columns)

# Grouping by time, to work across a bar's rows, does not make each bar a model.
path_keys <- function(paths) {
  groups <- setdiff(names(attr(paths, "groups")), c(".rows", "path", "time", ".row"))
  groups <- Filter(function(name) !tells_time(paths[[name]], paths$time), groups)
  intersect(union(groups, ".config"), names(paths))
}

# Whether a column is `time` by another name, or its date in some zone.
tells_time <- function(column, time) {
  if (inherits(column, "Date") && inherits(time, "POSIXct")) {
    return(isTRUE(all(abs(bare(time) / 86400 - bare(column) - 0.5) <= 1.5)))
  }
  identical(class(column), class(time)) && isTRUE(all(column == time))
}

return_keys <- function(returns) {
  before <- names(returns)[seq_len(match("path", names(returns)) - 1)]
  setdiff(union(before, path_keys(returns)), result_columns)
}

# A string for each row of a table of returns or curves.
model_names <- function(returns) {
  keys <- bare_tibble(returns)[return_keys(returns)]
  if (ncol(keys) == 0) {
    return(rep.int("model", nrow(keys)))
  }
  ids <- vctrs::vec_group_id(keys)
  distinct <- unname(lapply(vctrs::vec_unique(keys), as.character))
  make.unique(do.call(paste, c(distinct, sep = " / ")))[ids]
}

# A row for each path of each model: the columns that name it as `key`, and its rows as `loc`.
path_groups <- function(table, keys, arg, call) {
  columns <- bare_tibble(table)[c(keys, "path")]
  is_plain <- vapply(columns, function(column) is.atomic(column) && is.null(dim(column)), NA)
  if (!all(is_plain)) {
    stop_input(
      "{.arg {arg}} must tell its models and paths apart by plain vectors, and
       {.field {names(columns)[!is_plain]}} {?is/are} not.",
      call = call
    )
  }
  sorted_groups(columns)
}

is_returns <- function(x) {
  is.data.frame(x) &&
    all(c("path", "time", "return") %in% names(x)) &&
    (inherits(x, "purgefold_returns") || "turnover" %in% names(x))
}

# Returns made elsewhere, with a column for each strategy, as a table like that of `path_returns()`.
# Paths, and what is such a table already, stay as they are.
as_return_table <- function(x, arg, call) {
  if (is.data.frame(x) && all(c("path", "time") %in% names(x))) {
    return(x)
  }
  time <- index_times(x)
  if (is.data.frame(x)) {
    is_time <- tolower(names(x)) %in%
      c("time", "date") |
      vapply(x, function(column) inherits(column, time_classes) || is_iso_text(column), NA)
    column <- match(TRUE, is_time, 0L)
    time <- if (column > 0) x[[column]]
    x <- bare_tibble(x)[setdiff(seq_along(x), column)]
  }
  values <- read_returns(x, arg, call)
  time <- time %||% seq_len(nrow(values))
  read <- path_times(time, arg, call)
  repeated <- which(duplicated(sortable_times(bare(read$values), read$type)))
  if (length(repeated) > 0) {
    stop_input(
      "{.arg {arg}} repeats an earlier time in {in_rows(repeated)}.",
      i = "Give a row for each period and a column for each strategy.",
      call = call
    )
  }
  tibble::new_tibble(
    list(
      # The levels keep the strategies in the user's order.
      model = rep(factor(strategy_names(values), strategy_names(values)), each = nrow(values)),
      path = rep.int(1L, length(values)),
      time = vctrs::vec_rep(restore_times(bare(read$values), read$type), ncol(values)),
      return = bare(values)
    ),
    class = "purgefold_returns"
  )
}

# A distinct name for each column of a matrix.
strategy_names <- function(values) {
  names <- colnames(values) %||% character(ncol(values))
  is_unnamed <- is.na(names) | !nzchar(names)
  make.unique(replace(names, is_unnamed, paste0("model", which(is_unnamed))))
}

# The groups of a result of `path_returns()`, each one's lines in time order.
return_groups <- function(returns, arg, call) {
  if (!is_returns(returns) || nrow(returns) == 0 || !is.numeric(returns[["return"]])) {
    stop_input(
      "{.arg {arg}} must be a result of {.fn path_returns} with its rows and columns, not
       {describe(returns)}.",
      i = if (inherits(returns, "purgefold_paths")) "Pass these paths through it first.",
      call = call
    )
  }
  times <- path_times(returns$time, arg, call)
  groups <- path_groups(returns, return_keys(returns), arg, call)
  if (all(lengths(groups$loc) == 1) && vctrs::vec_unique_count(returns$time) > 1) {
    check_no_keys(return_keys(returns), arg, call)
  }
  groups$loc <- lapply(groups$loc, function(lines) {
    own <- sortable_times(gather_times(times$values, lines), times$type)
    if (!is.unsorted(own, strictly = TRUE)) {
      return(lines)
    }
    if (anyDuplicated(own) > 0) {
      stop_stacked(arg, "A period", call)
    }
    lines[order(own, method = "radix")]
  })
  groups
}

# Refuses a table in which every row would be a model, as happens when a file was read back with
# its row names as the first column.
check_no_keys <- function(keys, arg, call) {
  if (length(keys) > 0) {
    stop_input(
      "Told apart by {.field {keys}}, each period of {.arg {arg}} is a model of its own.",
      i = "The groups, and the columns before {.field path}, name the model. Ungroup or move the
           others.",
      call = call
    )
  }
}

# The column of times of the table that is the argument `arg`, as `read_times()` gives it.
path_times <- function(time, arg, call) {
  # `anyNA()` would first turn a column of dates into a logical for each row.
  is_known <- is.double(time) &&
    inherits(time, c("Date", "POSIXct")) &&
    all_between(time, -Inf, Inf)
  if (!is_known && anyNA(time)) {
    stop_input("{.arg {arg}} has no time in {in_rows(which(is.na(time)))}.", call = call)
  }
  read_times(time, "time", call)
}

# Plain numbers that sort and tie as stored times do.
sortable_times <- function(stored, type) {
  if (clock_of(type) == "ticks") vctrs::vec_rank(as_ticks(stored)) else stored
}

stop_stacked <- function(arg, what, call) {
  stop_input(
    "{what} occurs twice in one path of {.arg {arg}}.",
    i = "If it holds several models, say which is which, as in
         {.code dplyr::group_by({arg}, model)}.",
    call = call
  )
}

# For each path: its number `path`, its `time`s, and `returns` with a column for each model.
return_tables <- function(returns, call, arg = "returns") {
  groups <- return_groups(returns, arg, call)
  models <- model_names(groups$key)
  unknown <- unusable_rows(matrix(as.double(returns[["return"]])))
  if (length(unknown) > 0) {
    stop_input(
      "{.arg {arg}} has a missing or infinite return in {in_rows(unknown)}.",
      i = "Give {.fn path_returns} a weight of 0 where a return or a weight is not known.",
      call = call
    )
  }
  paths <- sorted_groups(groups$key$path)
  lapply(seq_len(nrow(paths)), function(i) {
    members <- paths$loc[[i]]
    lines <- groups$loc[members]
    time <- vctrs::vec_slice(returns$time, lines[[1]])
    is_same <- vapply(lines, function(own) identical(vctrs::vec_slice(returns$time, own), time), NA)
    odd <- setdiff(models, models[members][is_same])
    if (length(odd) > 0) {
      stop_input(
        "The models in {.arg {arg}} must cover the same paths and periods.",
        x = "On path {paths$key[[i]]}, {.val {odd[[1]]}} differs from
             {.val {models[[members[[1]]]]}}.",
        i = "Use the same folds for all, and give a model that holds nothing a weight of 0. Or
             filter the returns to the times that they share.",
        call = call
      )
    }
    values <- as.double(returns[["return"]][unlist(lines)])
    table <- matrix(values, length(time), dimnames = list(NULL, models[members]))
    list(path = paths$key[[i]], time = time, returns = table)
  })
}
