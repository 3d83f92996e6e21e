# The rules in plain R, pair by pair, sharing nothing with the engine. Times are whole numbers.
# A span is a number of bars, a share, or I(length).

oracle_bars <- function(span, bars) {
  if (inherits(span, "AsIs")) {
    0
  } else if (span < 1) {
    floor(bars * span + 1e-9)
  } else {
    span
  }
}

oracle_length <- function(span) if (inherits(span, "AsIs")) unclass(span) else 0

oracle_ends <- function(starts, horizon) {
  if (inherits(horizon, "AsIs")) {
    return(starts + unclass(horizon))
  }
  times <- sort(unique(starts))
  c(times, Inf)[pmin(match(starts, times) + horizon, length(times) + 1)]
}

# `overlaps[i, j]`, and `embargoes[i, j]` for row i in the embargo of test row j.
oracle <- function(
  starts,
  ends,
  purge = 0,
  embargo = 0,
  embargo_from = "purge",
  purged_ends = ends + oracle_length(purge),
  add_embargo = function(time) time + oracle_length(embargo)
) {
  times <- sort(unique(starts))
  own <- match(starts, times)
  reach <- vapply(
    seq_along(starts),
    function(i) {
      reached <- if (ends[i] == starts[i]) times <= purged_ends[i] else times < purged_ends[i]
      max(own[i], which(reached))
    },
    1
  ) +
    oracle_bars(purge, length(times))
  reaches <- outer(own, own, `<=`) & outer(reach, own, `>=`)
  k <- oracle_bars(embargo, length(times))
  embargoes <- if (k > 0) {
    outer(own, own, `>`) & outer(own, k + if (embargo_from == "purge") reach else own, `<=`)
  } else {
    purge_end <- pmax(purged_ends, times[pmin(reach, length(times))])
    from <- if (embargo_from == "purge") purge_end else ends
    outer(starts, ends, `>=`) & outer(starts, add_embargo(from), `<=`) & add_embargo(0) > 0
  }
  list(overlaps = reaches | t(reaches), embargoes = embargoes, own = own, reach = reach)
}

meets <- function(pairs, train, test) rowSums(pairs[train, test, drop = FALSE]) > 0

oracle_train <- function(rules, candidates, test) {
  is_out <- meets(rules$overlaps, candidates, test) | meets(rules$embargoes, candidates, test)
  sort(candidates[!is_out])
}

oracle_blocks <- function(own, count) {
  bars <- max(own)
  rep(seq_len(count), bars %/% count + (seq_len(count) <= bars %% count))[own]
}

pick <- function(...) {
  choices <- list(...)
  choices[[sample.int(length(choices), 1)]]
}

# Ties, instants, very long labels and shuffled rows, over several of the engine's 64-row chunks.
random_case <- function(seed, with_embargo = TRUE) {
  set.seed(seed)
  n <- pick(12, 40, 64, 129, 300, 450)
  starts <- cumsum(c(0, rep(1, 7), sample(pick(1, 0:1, 0:4, c(rep(0, 9), 2)), n - 8, TRUE)))
  lengths <- sample(pick(0, 0:3, 1:30, c(1:8, 2000), c(1, 1, 1000)), n, TRUE)
  rows <- pick(seq_len(n), sample(n))
  args <- list(prediction_times = starts[rows], purge = pick(0, 0, 2, 0.13, I(3)), series = FALSE)
  if (runif(1) < 0.7) {
    args$evaluation_times <- (starts + lengths)[rows]
  } else {
    args$horizon <- pick(0, 1, 4, I(5))
  }
  if (with_embargo) {
    args$embargo <- pick(0, 1, 5, 0.14, I(1), I(6))
    args$embargo_from <- pick("purge", "test")
  }
  ends <- args$evaluation_times %||% oracle_ends(args$prediction_times, args$horizon)
  rules <- oracle(
    args$prediction_times,
    ends,
    args$purge,
    args[["embargo"]] %||% 0,
    args$embargo_from %||% "purge"
  )
  list(n = n, args = args, starts = args$prediction_times, ends = ends, rules = rules)
}

# Random labels often leave a fold empty, and the warning about that is tested elsewhere.
split_case <- function(splitter, case, ...) {
  suppressWarnings(
    do.call(splitter, c(list(case$n, ...), case$args)),
    classes = "purgefold_warning"
  )
}

# What the audit should say of these candidates, test rows and final rows.
oracle_audit <- function(case, candidates, test, train) {
  is_purged <- meets(case$rules$overlaps, candidates, test)
  is_embargoed <- !is_purged & meets(case$rules$embargoes, candidates, test)
  places <- order(order(case$starts))[train]
  ends <- ifelse(is.finite(case$ends), case$ends, max(case$starts))
  c(
    candidate_train_size = length(candidates),
    final_train_size = length(train),
    test_size = length(test),
    rows_removed_by_purge = sum(is_purged),
    rows_removed_by_embargo = sum(is_embargoed),
    rows_removed_by_finalization = sum(!is_purged & !is_embargoed) - length(train),
    train_block_count = sum(!(unique(places) - 1) %in% places),
    train_time_envelope_start = if (length(train) > 0) min(case$starts[train]) else NA,
    train_time_envelope_end = if (length(train) > 0) max(ends[train]) else NA,
    test_time_envelope_end = max(ends[test]),
    leaking_rows = 0
  )
}

# `expected` has each fold's `candidates` and `test`, and may have `keep`, its finalization.
expect_oracle_folds <- function(folds, case, expected) {
  trains <- lapply(expected, function(fold) {
    (fold$keep %||% identity)(oracle_train(case$rules, fold$candidates, fold$test))
  })
  testthat::expect_identical(sides(folds, "test"), lapply(expected, `[[`, "test"))
  testthat::expect_identical(sides(folds, "train"), trains)
  counts <- do.call(
    rbind,
    Map(
      function(fold, train) oracle_audit(case, fold$candidates, fold$test, train),
      expected,
      trains
    )
  )
  audit <- purgefold::audit_splitter(folds)
  testthat::expect_equal(unname(data.matrix(audit[colnames(counts)])), unname(counts))
}
