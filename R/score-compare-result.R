# The comparison within one group of `by`, and the table of all groups.

# Compares the models on the scored rows `at`. The result has the numbers of the `models` whose
# score is defined, and for those the `estimate` and what `judge_scores()` gives. Where a test was
# not possible, `reason` says why.
compare_rows <- function(scored, at, settings, call) {
  weights <- scored$weigh(at)
  if (!all(weights > 0)) {
    at <- at[weights > 0]
    weights <- weights[weights > 0]
  }
  undefined <- list(models = seq_along(scored$models), reason = "the score is undefined")
  if (length(at) == 0) {
    return(undefined)
  }
  rows <- if (length(at) == nrow(scored$rows)) scored$rows else vctrs::vec_slice(scored$rows, at)
  units <- evidence_units(rows, settings$over, scored$unit, settings$block, call)
  if (!settings$has_groups) {
    check_block(units[[1]], call)
  }
  weights <- weights / sum(weights)
  scores <- lapply(units, function(units) scored$score(at, weights, units))
  estimate <- unname(colSums(scores[[1]]$parts))
  # The tests cube the scores, which must not overflow.
  is_defined <- is.finite(estimate) & abs(estimate) < 1e90
  models <- which(is_defined[seq_along(scored$models)])
  if (length(models) == 0 || !all(is_defined[scored$benchmark])) {
    return(undefined)
  }
  bias <- hindsight_bias(scored, at, weights, units[[1]], scores[[1]])
  is_raised <- isTRUE((estimate - bias)[scored$benchmark] < scored$measure$chance)
  judge <- function(scores, units) {
    if (any(bias > 0)) {
      scores$parts <- scores$parts - tcrossprod(scores$weights, bias)
    }
    if (!all(is_defined)) {
      scores$parts <- scores$parts[, is_defined, drop = FALSE]
    }
    benchmark <- if (!is.null(scored$benchmark)) cumsum(is_defined)[[scored$benchmark]]
    if (is_raised) {
      scores$parts <- cbind(scores$parts, scored$measure$chance * scores$weights)
      benchmark <- ncol(scores$parts)
    }
    judge_scores(scores, units, length(models), benchmark, scored$measure, settings)
  }
  judged <- Reduce(more_cautious, Map(judge, scores, units))
  judged$upper <- judged$upper + bias[models]
  c(
    judged,
    list(
      models = models,
      estimate = estimate[models],
      benchmark_estimate = estimate[scored$benchmark],
      is_raised = is_raised,
      unit = vapply(units, `[[`, "", "name"),
      count = vapply(units, `[[`, 1, "count")
    )
  )
}

# Ranks and correlations compare each row with later ones, whose predictors were made from its
# outcome. That flatters a bet on reversal, even in a random walk, and twice as much in half the
# history. So what each score gains in the two halves estimates its bias in the whole (Quenouille's
# jackknife), and the tests are made without it.
hindsight_bias <- function(scored, at, weights, units, scores) {
  if (is.null(scored$measure$chance) || !units$is_ordered || !is.null(too_few_units(units))) {
    return(double(ncol(scores$parts)))
  }
  score_half <- function(is_in) {
    whole <- new_units(rep(1L, sum(is_in)), units$name, FALSE)
    drop(scored$score(at[is_in], weights[is_in] / sum(weights[is_in]), whole)$parts)
  }
  rows <- length(scores$weights)
  is_early <- units$index <= sum(even_sizes(units$count, rows)[seq_len(rows %/% 2)])
  share <- sum(scores$weights[seq_len(rows %/% 2)])
  gain <- share * score_half(is_early) + (1 - share) * score_half(!is_early) - colSums(scores$parts)
  ifelse(is.finite(gain) & gain > 0, gain, 0)
}

check_block <- function(units, call) {
  if (!is.null(units$block) && count_blocks(units) < 2) {
    stop_input(
      "{.arg block} must leave at least 2 blocks of the {count_units(units$count, units$name)}.",
      i = "Leave it out, or give at most {big_number(units$count %/% 2)}.",
      call = call
    )
  }
}

more_cautious <- function(a, b) {
  if (!is.null(a[["reason"]] %||% b[["reason"]])) {
    return(list(reason = a[["reason"]] %||% b[["reason"]]))
  }
  list(
    lower = pmin(a$lower, b$lower),
    upper = pmax(a$upper, b$upper),
    p_best = pmax(a$p_best, b$p_best),
    p_benchmark = if (!is.null(a$p_benchmark)) pmax(a$p_benchmark, b$p_benchmark),
    blocks = c(a$blocks, b$blocks)
  )
}

# `compared` has what `compare_rows()` gave for each row of `keys`, which is NULL without `by`.
# The attribute "grounds" is what the print and the plot need. Saved results hold it, so its fields
# keep their names.
new_comparison <- function(scored, keys, compared, settings, call) {
  measure <- scored$measure
  check_defined(scored, compared, call)
  sizes <- lengths(lapply(compared, `[[`, "models"))
  column <- function(field, counts = sizes) {
    values <- lapply(compared, `[[`, field)
    is_absent <- lengths(values) == 0
    values[is_absent] <- lapply(counts[is_absent], rep.int, x = NA_real_)
    unlist(values, use.names = FALSE)
  }
  shown <- function(scores) {
    measure$report(pmin.int(pmax.int(scores, measure$range[[1]]), measure$range[[2]]))
  }
  reasons <- vapply(compared, function(group) group[["reason"]] %||% "", "")
  adjusted <- function(p) pmin.int(p * sum(reasons == ""), 1)
  models <- column("models")
  p_best <- adjusted(column("p_best"))
  columns <- list(
    model = scored$models[models],
    estimate = shown(column("estimate")),
    lower = shown(column("lower")),
    upper = shown(column("upper")),
    p_best = p_best,
    in_best_set = p_best > 1 - settings$confidence + 1e-12,
    p_benchmark = replace(adjusted(column("p_benchmark")), models %in% scored$benchmark, NA)
  )
  group <- rep.int(seq_along(sizes), sizes)
  ranked <- order(group, if (measure$is_lower) columns$estimate else -columns$estimate)
  if (!is.null(keys)) {
    names(keys) <- make.unique(c(names(columns), names(keys)), "_")[-seq_along(columns)]
  }
  grounds <- list(
    metric = measure$name,
    is_lower = measure$is_lower,
    confidence = settings$confidence,
    n_models = length(models),
    benchmark = if (!is.null(scored$benchmark)) scored$models[scored$benchmark],
    benchmark_estimate = if (!is.null(scored$benchmark)) {
      shown(column("benchmark_estimate", rep(1, length(sizes))))
    },
    keys = keys,
    over = settings$over,
    notes = c(scored$notes, caveats(columns, compared, reasons, keys, measure))
  )
  warn_untested(reasons, keys, settings$over)
  tibble::new_tibble(
    c(lapply(keys, vctrs::vec_slice, group), lapply(columns, `[`, ranked)),
    grounds = c(grounds, evidence_counts(compared[reasons == ""])),
    nrow = length(models),
    class = "purgefold_comparison"
  )
}

check_defined <- function(scored, compared, call) {
  name <- scored$measure$name
  if (all(lengths(lapply(compared, `[[`, "estimate")) == 0)) {
    stop_input(
      "{name} is undefined for every model{if (!is.null(scored$benchmark)) ' or the benchmark'}.",
      i = if (name == "rank_ic") {
        "It needs several series at each time."
      } else {
        "Infinite predictions, zero outcomes or a rare class can do that. Try another
         {.arg metric}."
      },
      call = call
    )
  }
  counts <- tabulate(unlist(lapply(compared, `[[`, "models")), length(scored$models))
  warn_left_out(scored$models[counts < length(compared)], paste("an undefined", name))
}

# For each kind of `unit`, the most units (`n`) and `blocks` that any of the tested groups had.
evidence_counts <- function(tested) {
  field <- function(name) unlist(lapply(tested, `[[`, name))
  units <- field("unit")
  most <- function(values) vapply(unique(units), function(unit) max(values[units == unit]), 1)
  list(
    unit = unique(units),
    n = unname(most(field("count"))),
    blocks = unname(most(field("blocks")))
  )
}

caveats <- function(columns, compared, reasons, keys, measure) {
  c(
    if (any(unlist(lapply(compared, `[[`, "is_raised")))) {
      paste("A benchmark below chance is no hurdle, so models had to beat", measure$chance)
    },
    untested_lines(reasons, keys),
    if (any(is.na(columns$lower) & !is.na(columns$p_best))) {
      "No interval where a model's own scores drift too slowly for this history"
    }
  )
}

untested_lines <- function(reasons, keys) {
  line <- function(reason) {
    where <- if (!is.null(keys)) {
      paste0(" for ", by_name(keys), " ", first_few(shorten(group_names(keys)[reasons == reason])))
    }
    paste0("No p-values", where, ": ", reason)
  }
  vapply(setdiff(reasons, ""), line, "", USE.NAMES = FALSE)
}

warn_untested <- function(reasons, keys, over) {
  if (any(reasons != "")) {
    warn_purgefold(
      "{paste(untested_lines(reasons, keys), collapse = '. ')}.",
      i = if (over == "time") {
        "Use a longer history. If rows or series are independent, as different patients can be, say
         so with {.arg over}."
      }
    )
  }
}

by_name <- function(keys) paste(encodeString(names(keys)), collapse = " / ")

group_names <- function(keys) do.call(paste, c(unname(lapply(keys, as.character)), sep = " / "))
