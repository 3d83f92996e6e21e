# The engine's work on panels and the ledger. See `new_panel()`. Rows and bars count from 1.

# A number for each value, as `codes`, and the `firsts`: where each number first occurs. Values are
# compared by their bits, so one text in two encodings gets two numbers.
number_by_bits <- function(values) with_engine(cpp_number_by_bits(values))

# `values[rows]` for plain integers or doubles, into memory that is quicker to fill.
gather_numbers <- function(values, rows) with_engine(cpp_gather_numbers(values, rows))

# Whether all of some doubles are above `low` and below `high`. A missing one is not.
all_between <- function(values, low, high) with_engine(cpp_all_between(values, low, high))

# The rows whose series has an earlier row in the same bar.
repeated_rows <- function(panel) with_engine(cpp_repeated_rows(panel)) + 1L

# The `skips` and `handovers` that series with different hours cause. `times` has each bar's.
count_clashes <- function(panel, times) with_engine(cpp_count_clashes(panel, as.double(times)))

# A panel with the `prices` of its rows, and the table of last bars that the engine needs.
as_market <- function(panel, prices) {
  c(panel, list(prices = prices, last_bars = with_engine(cpp_last_bars(panel))))
}

last_bars_of <- function(market, series) market$last_bars[series + 1L] + 1L

# The rows of `path` whose series has no price on their bar. From here on, a path numbers its bars
# and series as the market does.
unpriced_rows <- function(path, market) with_engine(cpp_unpriced_rows(path, market)) + 1L

# For each row, the first bar from its `due` one on which its series has a price, and then `count`
# prices later, or else the series' last.
exit_bars <- function(path, market, due, count) {
  with_engine(cpp_exit_bars(path, market, as.integer(due) - 1L, count)) + 1L
}

# The next two run the ledger. `orders` has the rows' `weights` and `cost`, and says whether to
# `compound`. `periods` has the period of each bar that is run. The result has a vector for each of
# `ledger_columns`, the `peak_exposure`, and the first `skipped_bar` of the path on which a
# `skipped_series` was held, or 0.
trade_at_prices <- function(path, orders, market, first_bar, periods, exits = NULL) {
  exits <- if (!is.null(exits)) exits - 1L
  with_engine(cpp_trade_at_prices(path, orders, market, first_bar - 1L, periods, exits))
}

# Here `orders` also has the rows' `returns`. `rounds` numbers each bar's stretch of time in which
# every series is expected to have a row.
follow_returns <- function(path, orders, periods, rounds) {
  with_engine(cpp_follow_returns(path, orders, periods, rounds))
}

ledger_columns <- c("return", "turnover", "gross_return", "long", "short")
