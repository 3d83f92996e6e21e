# The user's prices, as a market for the ledger.

# A panel with the `prices` of its rows. It has every series, whether or not the paths do.
read_market <- function(prices, call) {
  is_wide <- inherits(prices, c("zoo", "ts"))
  table <- if (is_wide) wide_prices(prices, call) else long_prices(prices, call)
  name_rows <- function(lines) in_rows(unique(given_rows(table$rows, lines)))
  check_price_values(table$price, name_rows, "prices", call)
  times <- table$times
  panel <- make_panel(times$values, times$type, table$series, call)
  repeated <- if (is.null(table$series)) which(panel$series > 1) else repeated_rows(panel)
  if (length(repeated) > 0) {
    stop_input(
      "{.arg prices} repeats an earlier row's time and series in
       {name_rows(given_rows(panel$order, repeated))}.",
      i = if (is.null(table$series)) {
        "If it holds several series, name them in a column {.field series}."
      } else {
        "Keep one price for each series at each time."
      },
      call = call
    )
  }
  as_market(panel, in_order(as.double(table$price), panel$order))
}

long_prices <- function(prices, call) {
  lacking <- setdiff(c("time", "price"), names(prices))
  if (!is.data.frame(prices) || length(lacking) > 0 || nrow(prices) == 0) {
    stop_input(
      if (!is.data.frame(prices)) {
        "{.arg prices} must be a data frame or an xts, not {describe(prices)}."
      } else if (length(lacking) > 0) {
        "{.arg prices} lacks the column{?s} {.field {lacking}}."
      } else {
        "{.arg prices} has no rows."
      },
      i = prices_hint,
      i = "Rename yours, as in {.code select(data, time = date, series = asset, price = close)}.",
      call = call
    )
  }
  series <- prices[["series"]]
  if (!is.null(series)) {
    series <- rlang::try_fetch(
      number_series(series, call),
      purgefold_error = function(error) {
        stop_input("Cannot read the series of {.arg prices}.", call = call, parent = error)
      }
    )
  }
  list(
    times = path_times(prices[["time"]], "prices", call),
    series = series,
    price = prices[["price"]]
  )
}

# In a table with a column for each series, NA is the only way to say that there is no price.
wide_prices <- function(prices, call) {
  times <- path_times(index_times(prices), "prices", call)
  names <- colnames(prices)
  values <- bare(prices)
  known <- which(!is.na(values))
  if (length(known) == 0 || (NCOL(prices) > 1 && length(unique(names)) < NCOL(prices))) {
    stop_input("{.arg prices} needs prices, in columns that each name one series.", call = call)
  }
  rows <- (known - 1L) %% NROW(prices) + 1L
  list(
    times = new_times(gather_times(times$values, rows), times$type),
    series = if (NCOL(prices) > 1) {
      list(codes = (known - 1L) %/% NROW(prices) + 1L, names = structure(names, is_header = TRUE))
    },
    price = values[known],
    rows = rows
  )
}

# `name_rows()` says in a message where some of the prices are.
check_price_values <- function(price, name_rows, arg, call) {
  if (!is_plain_number(price) || NCOL(price) > 1) {
    stop_input("The prices in {.arg {arg}} must be numbers, not {describe(price)}.", call = call)
  }
  if (all_between(as.double(price), 0, Inf)) {
    return(invisible())
  }
  if (anyNA(price)) {
    stop_input(
      "{.arg {arg}} has no price in {name_rows(which(is.na(price)))}.",
      i = "Drop those rows. A series with no price at some time is held at its last.",
      call = call
    )
  }
  stop_input(
    "{.arg {arg}} has a price that is zero, negative or infinite in
     {name_rows(which(price <= 0 | price == Inf))}.",
    i = "Give adjusted prices, not returns or spreads. For a total loss, end the series on a tiny
         price.",
    call = call
  )
}

# Holidays, even of several countries, take fewer of a series' days than this.
most_holidays <- 0.15

# Prices that went through the user's screen let a position vanish when it fails, and come back when
# it passes again. This says whether it warned of that.
warn_of_holes <- function(market) {
  gaps <- diff(elapsed_times(market$starts, market$type))
  if (length(gaps) < 50 || !is_daily(gaps, market$type)) {
    return(FALSE)
  }
  firsts <- number_by_bits(market$series)$firsts
  lives <- last_bars_of(market, market$series[firsts]) - findInterval(firsts - 1L, market$edges) + 1
  missing <- 1 - length(market$series) / sum(lives)
  if (missing > most_holidays) {
    warn_purgefold(
      "{.arg prices} lacks {round(100 * missing)}% of the bars between its series' first and last.",
      i = "A series with no price cannot be sold, and seems not to move. If the prices were
           screened, give them whole."
    )
  }
  missing > most_holidays
}

# A path's panel, with its bars and series numbered as the market's are. It gains the `bars` on
# which it has rows, and its `unpriced` rows. `lines` are its rows in the user's table.
place_in_market <- function(panel, lines, market, call) {
  name_rows <- function(rows) in_rows(given_rows(lines, rows))
  if (panel$type$kind != market$type$kind) {
    stop_input(
      "The times of {.arg prices} are {kind_names[[market$type$kind]]}, but those of the paths are
       {kind_names[[panel$type$kind]]}, so there is no price for
       {name_rows(seq_along(panel$series))}.",
      i = "Convert one to the other's class, so that it is clear which price a row trades at.",
      call = call
    )
  }
  bars <- panel_bars_before(market, panel$starts, call, or_at = TRUE)
  unknown <- which(bars == panel_bars_before(market, panel$starts, call))
  if (length(unknown) > 0) {
    stop_input(
      "{.arg prices} has nothing at the time of
       {name_rows(which(bars_of_rows(panel) %in% unknown))}.",
      x = "The first such time is {bar_time(panel, unknown[[1]])}. The prices run from
           {bar_time(market, 1)} to {bar_time(market, length(market$starts))}.",
      i = "A row trades at the price of its own time. Drop those rows, or move their {.field time}
           on to the next price.",
      call = call
    )
  }
  placed <- panel
  placed$series <- market_series(panel, market, name_rows, call)
  placed$n_series <- market$n_series
  placed$edges <- panel$edges[findInterval(0:length(market$starts), bars) + 1L]
  c(placed, list(bars = bars, unpriced = unpriced_rows(placed, market)))
}

# The market's number for each row's series, or 0 if it has no such series.
market_series <- function(panel, market, name_rows, call) {
  if (is.null(panel$names) || is.null(market$names)) {
    is_single <- function(panel) all(panel$series == panel$series[[1]])
    if (!is_single(panel) || !is_single(market)) {
      stop_input(
        if (is.null(panel$names)) {
          c(
            "The paths do not say which series each row trades.",
            i = "Name it, as in {.code series = data$asset[.row]}."
          )
        } else {
          c("The paths have several series, and {.arg prices} names none.", i = prices_hint)
        },
        call = call
      )
    }
    return(rep.int(1L, length(panel$series)))
  }
  as_key <- function(names) if (is.factor(names)) as.character(names) else names
  own <- as_key(panel$names)
  if (isTRUE(attr(market$names, "is_header"))) {
    own <- if (is_plain_number(own)) sprintf("%.15g", own) else as.character(own)
  }
  found <- rlang::try_fetch(
    vctrs::vec_match(own, as_key(market$names), na_equal = FALSE),
    vctrs_error = function(error) {
      stop_input(
        "The series of {.arg prices} are of class {.cls {class(market$names)}}, but those of the
         paths are {.cls {class(panel$names)}}, so there is no price for
         {name_rows(seq_along(panel$series))}.",
        i = "Convert one to the other's class.",
        call = call,
        parent = NA
      )
    }
  )
  if (identical(found, seq_along(found))) {
    panel$series
  } else {
    replace(found, is.na(found), 0L)[panel$series]
  }
}
