# Paths traded at the prices of a market.

# Runs each path of a `layout`. The result has their `statements` from the ledger, the distinct
# lists of `periods`, and for each path which of those it has, as `periods_of`. `is_doubted` says
# that the market looked wrong, and was warned of.
trade_paths <- function(paths, layout, orders, strategy, compound, call) {
  market <- read_market(strategy$prices, call)
  check_weights_known(orders$weights, call)
  first_paths <- match(seq_along(layout$panels), layout$panel)
  placed <- Map(place_in_market, layout$panels, layout$lines[first_paths], list(market), list(call))
  exits <- position_exits(paths, layout, placed, market, strategy$hold, call)
  spans <- traded_spans(layout, placed, exits, market, call)
  distinct <- vctrs::vec_unique(spans)
  starts <- Map(function(from, to) market$starts[from:to], distinct$first, distinct$last)
  ends <- as.list(market$starts[distinct$last + 1L])
  periods <- cut_periods(starts, market$type, strategy$period, call, ends)
  periods_of <- vctrs::vec_match(spans, distinct)
  statements <- map_with_progress(seq_along(layout$panel), stage = "Trading", function(i) {
    panel <- layout$panels[[layout$panel[[i]]]]
    path <- placed[[layout$panel[[i]]]]
    own <- path_orders(orders, layout$lines[[i]], bar_sizes(panel), compound)
    check_priced(panel, path$unpriced[own$weights[path$unpriced] != 0], layout$lines[[i]], call)
    period <- periods[[periods_of[[i]]]]$period
    statement <- trade_at_prices(path, own, market, spans$first[[i]], period, exits[[i]])
    if (is.null(strategy$hold) && statement$skipped_bar > 0) {
      stop_unknown_hold(statement, market, call)
    }
    if (is.null(orders$weights)) {
      check_equal_shares(statement, call)
    }
    statement
  })
  list(
    statements = statements,
    periods = periods,
    periods_of = periods_of,
    is_doubted = warn_of_holes(market)
  )
}

check_weights_known <- function(weights, call) {
  if (!is.null(weights) && !all_between(weights, -Inf, Inf)) {
    stop_input(
      "{.arg weights} is missing or infinite in {in_rows(which(!is.finite(weights)))}.",
      i = "Write 0 where nothing is to be held.",
      call = call
    )
  }
}

check_priced <- function(panel, unpriced, lines, call) {
  if (length(unpriced) > 0) {
    stop_input(
      "{.arg paths} has a weight but no price in {in_rows(given_rows(lines, unpriced))}.",
      x = "{.arg prices} has none for {.val {series_name(panel, panel$series[[unpriced[[1]]]])}} at
           {bar_time(panel, bars_of_rows(panel)[[unpriced[[1]]]])}.",
      i = "What has no price cannot be traded. Add the prices, or drop those rows.",
      call = call
    )
  }
}

stop_unknown_hold <- function(statement, market, call) {
  stop_input(
    "{.arg hold} must say how long positions last, because a path skips bars.",
    x = "It has no rows at {bar_time(market, statement$skipped_bar)}, while it holds
         {c(series_name(market, statement$skipped_series), 'a position')[[1]]}.",
    i = '{.code hold = "next"} keeps them until the path\'s next bar, as between month ends.',
    i = "{.code hold = 1} closes each after one bar, as after {.code filter(.pred > 0)}.",
    i = '{.code hold = 10}, {.code "2 weeks"} or {.code "label"} keeps each for that long.',
    call = call
  )
}

# Costs, and a holiday of a few among many series, take equal shares a little past the capital.
most_equal_exposure <- 1.05

check_equal_shares <- function(statement, call) {
  if (statement$peak_exposure > most_equal_exposure) {
    stop_input(
      "Without {.arg weights} each bar's rows share all the capital, but some of it is still in
       earlier positions.",
      x = "Up to {round(100 * statement$peak_exposure)}% of the capital would be invested.",
      i = "Give {.arg weights}. Positions that last 10 bars need a tenth of the weight each.",
      call = call
    )
  }
}

# For each path, the market's bar on which each row's position is closed. NULL unless `hold` makes
# each row a position of its own.
position_exits <- function(paths, layout, placed, market, hold, call) {
  if (is.null(hold) || identical(hold, "next")) {
    return(NULL)
  }
  for_rows <- function(path, of_bars) rep.int(of_bars, diff(path$edges)[path$bars])
  # A position lasts at least until its series' next price.
  exits_from <- function(path, due) {
    exit_bars(path, market, pmax(due, for_rows(path, path$bars + 1L)), 0L)
  }
  if (identical(hold, "label")) {
    due <- label_due_bars(paths, market, call)
    exits_of <- function(path, lines) {
      exits <- exits_from(path, in_order(due, lines))
      check_open_labels(paths, lines, exits - for_rows(path, path$bars), call)
      exits
    }
    return(Map(exits_of, placed[layout$panel], layout$lines))
  }
  exits <- lapply(placed, function(path) {
    if (is_counted(hold)) {
      count <- window_bars(hold, list(bars = length(market$starts)), "hold", call)
      return(exit_bars(path, market, for_rows(path, path$bars), min(count, max_rows)))
    }
    exits_from(path, for_rows(path, timed_due_bars(path, market, hold, call)))
  })
  exits[layout$panel]
}

# For each bar of a path, the market's first that is at least `hold` later. As with a `horizon`, a
# month from a month's end is the next month's end.
timed_due_bars <- function(path, market, hold, call) {
  bars <- build_timeline(length(path$starts), new_times(path$starts, path$type), call = call)
  check_span_fits(hold, bars$labels, "hold", call)
  panel_bars_before(market, shift_on(bars, path$starts, hold, call), call) + 1L
}

label_due_bars <- function(paths, market, call) {
  if (is.null(paths[[".label_end"]])) {
    stop_input(
      '{.code hold = "label"} needs the column {.field .label_end}, and the paths have none.',
      i = "{.fn backtest_paths} adds it if the folds have {.arg evaluation_times} or a
           {.arg horizon}. Add it yourself, or give {.arg hold} as a span.",
      call = call
    )
  }
  ends <- path_times(paths[[".label_end"]], "paths$.label_end", call)
  check_same_kind(ends, market$type, ".label_end", call)
  stored <- gather_times(ends$values, seq_len(nrow(paths)))
  found <- number_by_bits(stored)
  (panel_bars_before(market, stored[found$firsts], call) + 1L)[found$codes]
}

# A label that is still open is held to its series' last price. That is right if the prices end
# soon, and not if the series only left the data, as it does when it fails a screen. The rows on
# `lines` are held for `lengths` bars.
check_open_labels <- function(paths, lines, lengths, call) {
  is_open <- in_order(bare(paths$.label_end), lines) == Inf
  too_long <- which(is_open & lengths > max(lengths[which(!is_open)], 0))
  if (length(too_long) > 0) {
    stop_input(
      "{.field .label_end} is open in {in_rows(given_rows(lines, too_long))}, though the prices
       go on for longer than any other label lasts.",
      i = "Give {.arg hold} as a span, or make the folds with {.arg evaluation_times}.",
      call = call
    )
  }
}

# For each path, the `first` and `last` of the market's bars that it earns a return on. Rows that
# are positions of their own leave the capital in cash before and after them. So the models of one
# dplyr group can all cover the same bars, as they must to be compared, even if a filter left
# each with other rows.
traded_spans <- function(layout, placed, exits, market, call) {
  first <- vapply(placed, function(path) path$bars[[1]], 1)[layout$panel]
  last <- vapply(placed, function(path) path$bars[[length(path$bars)]], 1)[layout$panel]
  if (!is.null(exits)) {
    groups <- vctrs::vec_group_id(layout$keys[setdiff(names(layout$keys), c(".config", "path"))])
    first <- stats::ave(first, groups, FUN = min)
    last <- stats::ave(pmax(vapply(exits, max, 1L) - 1, last), groups, FUN = max)
  }
  n_bars <- length(market$starts)
  if (any(first == n_bars)) {
    stop_input(
      "A path starts on the last bar of {.arg prices}, {bar_time(market, n_bars)}, so it is empty.",
      i = "A return needs a later price.",
      call = call
    )
  }
  vctrs::data_frame(first = as.integer(first), last = as.integer(pmin(last, n_bars - 1)))
}
