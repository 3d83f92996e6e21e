# Paths whose rows bring their own returns. Those imply a market, but one that is known only where
# there are rows, so much of this file refuses what they cannot tell.

# Runs each path of a `layout`, with a result like that of `trade_paths()`.
follow_paths <- function(paths, layout, orders, strategy, compound, call) {
  terms <- attr(paths, "purgefold_terms", exact = TRUE)
  periods <- cut_periods(
    lapply(layout$panels, `[[`, "starts"),
    layout$panels[[1]]$type,
    strategy$period,
    call,
    pauses = terms[["pauses"]]
  )
  plans <- lapply(seq_along(layout$panels), function(i) {
    rows <- in_order(paths[[".row"]], layout$lines[[match(i, layout$panel)]])
    plan_rounds(layout$panels[[i]], periods[[i]]$period, rows, terms, orders, strategy, call)
  })
  is_doubted <- check_row_returns(paths, layout, orders$returns, terms[["outcome"]], compound, call)
  has_cost <- any(orders$cost > 0)
  statements <- map_with_progress(seq_along(layout$panel), stage = "Trading", function(i) {
    own <- layout$panel[[i]]
    panel <- layout$panels[[own]]
    plan <- plans[[own]]
    of_path <- path_orders(orders, layout$lines[[i]], plan$sharers, compound)
    statement <- follow_returns(panel, of_path, periods[[own]]$period, plan$rounds)
    is_unnamed <- is.null(panel$names) && has_ties(panel)
    if (is_unnamed || is.null(orders$weights) || statement$skipped_bar > 0) {
      if (has_cost) {
        stop_unknown_trades(panel, statement, call)
      }
      statement[c("turnover", "long", "short")] <- list(rep.int(NA_real_, length(statement$long)))
    }
    statement
  })
  list(
    statements = statements,
    periods = periods,
    periods_of = layout$panel,
    is_doubted = is_doubted
  )
}

# The `rounds` of a panel's bars, as `follow_returns()` takes them, and without weights the number
# of `sharers` of the capital at each row. `rows` are its values of `.row`.
plan_rounds <- function(panel, period, rows, terms, orders, strategy, call) {
  is_named <- !is.null(panel$names)
  has_same_hours <- !is_named || keeps_same_hours(panel)
  check_no_lost_bars(panel, rows, terms, has_same_hours, call)
  if (!is_named && !orders$is_shared) {
    check_shared_bars(panel, strategy$period, max(period) < length(period), call)
  }
  if (!has_same_hours && is.null(strategy$period)) {
    stop_different_hours(call)
  }
  list(
    rounds = if (has_same_hours) seq_along(period) else period,
    sharers = if (is.null(orders$weights)) {
      if (has_same_hours) bar_sizes(panel) else period_sizes(panel, period)
    }
  )
}

stop_unknown_trades <- function(panel, statement, call) {
  if (is.null(panel$names)) {
    stop_input(
      "{.arg cost} needs {.arg series}, to follow each position from row to row.",
      i = "Name each row's series, as in {.code series = data$asset[.row]}.",
      call = call
    )
  }
  stop_input(
    "{.arg cost} needs {.arg prices} here, because the trades are not known.",
    x = "{.val {series_name(panel, statement$skipped_series)}} is held, and then has no row at
         {bar_time(panel, statement$skipped_bar)}. It may have been sold, or had a holiday.",
    i = prices_hint,
    call = call
  )
}

# `terms` is what `new_path_terms()` noted of the rows before any were filtered out.
check_no_lost_bars <- function(panel, rows, terms, has_same_hours, call) {
  if (!is.numeric(rows) || length(rows) >= sum(!is.na(terms[["steps"]]))) {
    return(invisible())
  }
  steps <- terms$steps[match(rows, seq_along(terms$steps))]
  order <- if (terms$by_bar) seq_along(steps) else order(panel$series, method = "radix")
  bars <- bars_of_rows(panel)[order]
  is_own <- terms$by_bar | diff(panel$series[order]) == 0
  # A series that lost rows moves on by several steps. If only its own rows went, their bars remain.
  room <- if (has_same_hours) diff(bars) else 1
  lost <- which(is_own & diff(steps[order]) > room)
  if (length(lost) > 0) {
    stop_input(
      "Bars were filtered out of the paths, first after {bar_time(panel, bars[[lost[[1]]]])}, and
       {.arg returns} cannot say what was earned on them.",
      i = 'To rebalance on the bars that are left, give {.arg prices} and {.code hold = "next"}.',
      i = "To be out of the market on the others, keep them with a weight of 0, as in
           {.code weights = .pred > 0}.",
      call = call
    )
  }
}

# Refuses returns that are prices or labels, and says whether it warned of any. Rows are judged
# before weights and periods can blur them. A model's other paths are much like its first.
check_row_returns <- function(paths, layout, returns, outcome, compound, call) {
  by_series <- lapply(layout$panels, function(panel) order(panel$series, method = "radix"))
  for (i in which(!duplicated(model_names(layout$keys)))) {
    panel <- layout$panels[[layout$panel[[i]]]]
    order <- by_series[[layout$panel[[i]]]]
    lines <- given_rows(layout$lines[[i]], order)
    own <- returns[lines]
    # Rows of one bar move together, which is no overlap. Unless told apart, they count as one.
    judged <- if (is.null(panel$names) && has_ties(panel)) {
      run_sums(matrix(in_order(returns, layout$lines[[i]])), diff(panel$edges)) / diff(panel$edges)
    } else {
      own
    }
    judged <- matrix(judged[is.finite(judged)])
    looks <- looks_of(judged)
    if (length(looks$prices) > 0) {
      stop_input(
        "{.arg returns} looks like prices or their ratios, not returns.",
        i = "Give them as {.arg prices}.",
        i = prices_hint,
        call = call
      )
    }
    is_label <- length(looks$labels) > 0 || is_outcome(returns, paths, outcome, lines)
    if (is_label && labels_overlap(paths, panel, order, lines, call)) {
      stop_labels_as_returns(call)
    }
    if (warn_of_looks(looks, judged, "returns") || (compound && warn_of_percents(own))) {
      return(TRUE)
    }
  }
  FALSE
}

# Whether the returns on some `lines` are the fitted outcome, with or without its sign.
is_outcome <- function(returns, paths, outcome, lines) {
  values <- if (rlang::is_string(outcome)) paths[[outcome]]
  if (!is_plain_number(values)) {
    return(FALSE)
  }
  earning <- lines[which(returns[lines] != 0)]
  sizes <- abs(returns[earning] / values[earning])
  length(sizes) > 0 && isTRUE(all(abs(sizes - 1) < 1e-8))
}

# Whether most labels outlast their series' next row. The panel's rows in `order` are by series, and
# are these `lines` of the paths.
labels_overlap <- function(paths, panel, order, lines, call) {
  if (is.null(paths[[".label_end"]])) {
    return(FALSE)
  }
  ends <- read_times(paths[[".label_end"]], ".label_end", call)
  followed <- which(diff(panel$series[order]) == 0)
  if (ends$type$kind != panel$type$kind || length(followed) == 0) {
    return(FALSE)
  }
  next_starts <- panel$starts[bars_of_rows(panel)[order[followed + 1L]]]
  overhang <- time_between(next_starts, gather_times(ends$values, lines[followed]), panel$type)
  isTRUE(mean(overhang > 1e-6, na.rm = TRUE) > 0.5)
}

stop_labels_as_returns <- function(call) {
  stop_input(
    "{.arg returns} holds the labels, and they overlap, so each move would count several times.",
    i = 'To hold until each label ends, give {.arg prices} and {.code hold = "label"}.',
    i = "Or give what each row earns until its series' next row.",
    call = call
  )
}
