#' Draw folds and audits
#'
#' For folds: a row for each, on a time axis, coloured by what became of the rows. Where rows of
#' several roles share a stretch of time, the band is divided in proportion. Folds with groups name
#' those that they test, and give them a lane of their own. For an audit: a bar for each fold that
#' shows where its rows went and whether it leaks. The colours are safe for colour-blind readers.
#'
#' Of more than 500 folds, 500 evenly spaced ones are drawn; for an audit, faulty ones come first.
#' `autoplot()` is ggplot2's generic, and `plot()` prints the same picture.
#'
#' @param object,x Folds made here, one of them, or an audit. For folds made elsewhere, pass
#'   [fold_indices()] of them.
#' @param ... For folds, arguments of [audit_splitter()], such as the times of folds made
#'   elsewhere. Training rows that overlap a test label are drawn as leaking.
#' @returns A ggplot; from `plot()`, invisibly.
#' @name purgefold-plots
#' @family audits
#' @examplesIf rlang::is_installed("ggplot2")
#' folds <- combinatorial_purged_cv(
#'   stock_panel(horizon = 40),
#'   prediction_times = date, evaluation_times = label_end, embargo = 0.02
#' )
#' plot(folds)
#' plot(audit_splitter(folds))
NULL

#' @rdname purgefold-plots
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_folds <- function(object, ...) {
  draw_folds(sets_to_draw(object, ...), current_env())
}

#' @rdname purgefold-plots
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_rset <- autoplot.purgefold_folds

#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_fold <- autoplot.purgefold_folds

#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_split <- autoplot.purgefold_folds

#' @rdname purgefold-plots
#' @export
plot.purgefold_folds <- function(x, ...) {
  rlang::check_installed("ggplot2", "to draw this.")
  invisible(print(ggplot2::autoplot(x, ...)))
}

#' @export
plot.purgefold_rset <- plot.purgefold_folds

#' @export
plot.purgefold_fold <- plot.purgefold_folds

#' @export
plot.purgefold_split <- plot.purgefold_folds

#' @export
plot.purgefold_audit <- plot.purgefold_folds

#' @export
plot.purgefold_paths <- plot.purgefold_folds

#' @export
plot.purgefold_pbo <- plot.purgefold_folds

# Takes what `audit_splitter()` takes.
sets_to_draw <- function(
  folds,
  data = NULL,
  ...,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL,
  groups = NULL
) {
  call <- current_env()
  rlang::local_error_call("caller")
  check_no_dots(..., call = call)
  check_given("folds", call)
  request <- request_from_arguments(call, data)
  read_labelled_folds(folds, request, call)
}

draw_folds <- function(sets, call) {
  n_folds <- sum(set_sizes(sets))
  title <- sets[[1]]$provenance$title
  sets <- slice_sets(sets, evenly_spaced(n_folds, most_drawn))
  sizes <- set_sizes(sets)
  bands <- bind_set_tables(Map(fold_bands, sets, cumsum(sizes) - sizes, list(call)), call)
  ids <- unlist(lapply(sets, `[[`, "id"))
  is_grouped <- !is.null(sets[[1]]$groups)
  notes <- if (is_grouped && length(ids) <= 20) {
    paste("tests", unlist(lapply(sets, describe_tested, width = 26)))
  }
  plot <- draw_bands(
    bands,
    ids,
    n_folds,
    title,
    if (is.null(sets[[1]]$timeline$labels$start)) "Row",
    notes
  )
  plot +
    ggplot2::labs(subtitle = if (is_grouped) "Test rows are above, and all other rows below")
}

draw_bands <- function(bands, ids, n_folds, title, x_label = NULL, notes = NULL) {
  height <- band_height(length(ids))
  bands$top <- bands$fold - height / 2 + height * bands$top
  bands$bottom <- bands$fold - height / 2 + height * bands$bottom
  ggplot2::ggplot(bands) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$from,
      xmax = .data$to,
      ymin = .data$top,
      ymax = .data$bottom,
      fill = .data$role
    )) +
    # Only an `x` makes ggplot2 choose a scale of dates.
    ggplot2::expand_limits(x = bands$from[1]) +
    fold_axis(ids, n_folds, notes) +
    ggplot2::labs(x = x_label, title = title)
}

fold_bands <- function(set, offset, call) {
  timeline <- set$timeline
  is_grouped <- !is.null(set$groups)
  ranges <- vctrs::new_data_frame(set_ranges(
    set,
    call,
    marks_leaks = can_judge(timeline),
    resolution = if (is_grouped) 1 / 50 else 1 / 500
  ))
  ranges$fold <- ranges$fold + offset
  bands_of <- function(ranges) {
    stack_bands(
      ranges,
      begins = rows_in_bars(timeline, bar_of(timeline, ranges$first) - 1),
      ends = rows_in_bars(timeline, bar_of(timeline, ranges$last)),
      n = timeline$labels$n,
      times_at = function(edges) edge_times(timeline, edges)
    )
  }
  if (!is_grouped) {
    return(bands_of(ranges))
  }
  # Groups share time, so a small test set would be a sliver of each stretch. It gets its own lane.
  least <- diff(as.double(edge_times(timeline, c(0, timeline$labels$n)))) / 300
  lane <- function(is_in, top, bottom) {
    if (!any(is_in)) {
      return(NULL)
    }
    bands <- bands_of(vctrs::vec_slice(ranges, is_in))
    bands[c("top", "bottom")] <- top + (bottom - top) * bands[c("top", "bottom")]
    bands$to <- pmax(bands$to, bands$from + least)
    bands
  }
  vctrs::vec_rbind(lane(ranges$role == "test", 0, 0.36), lane(ranges$role != "test", 0.4, 1))
}

# A rectangle for each role in each stretch of time over which a fold's mix of roles holds.
# `ranges` lie between the edges `begins` and `ends`, of `n` rows.
stack_bands <- function(ranges, begins, ends, n, times_at) {
  # One number line holds all folds, end to end.
  stride <- n + 1
  cuts <- sort(unique(ranges$fold * stride + c(begins, ends)))
  first <- match(ranges$fold * stride + begins, cuts)
  count <- match(ranges$fold * stride + ends, cuts) - first
  range <- rep(seq_along(first), count)
  stretch <- sequence(count, first)
  sorted <- order(stretch, ranges$role[range])
  range <- range[sorted]
  stretch <- stretch[sorted]

  density <- (ranges$rows / (ends - begins))[range]
  opens <- !duplicated(stretch)
  running <- cumsum(density)
  filled <- running - (running - density)[opens][cumsum(opens)]
  total <- filled[c(opens[-1], TRUE)][cumsum(opens)]
  vctrs::data_frame(
    fold = ranges$fold[range],
    role = factor(as.character(ranges$role[range]), names(role_colours)),
    from = times_at(cuts[stretch] %% stride),
    to = times_at(cuts[stretch + 1] %% stride),
    top = (filled - density) / total,
    bottom = filled / total
  )
}

# The time at which the row after the first `rows` starts. The last bar is of average length.
edge_times <- function(timeline, rows) {
  labels <- timeline$labels
  extent <- diff(as.double(axis_times(labels, c(1L, labels$n))))
  last_bar <- if (timeline$bars > 1) extent / (timeline$bars - 1) else 1
  axis_times(labels, pmin(rows + 1, labels$n)) + (rows == labels$n) * last_bar
}

# For each fold, the groups of its test rows: as many names as fit in `width`, and a count.
describe_tested <- function(set, width) {
  vapply(set$test, FUN.VALUE = "", USE.NAMES = FALSE, function(rows) {
    groups <- vctrs::vec_sort(vctrs::vec_unique(set$groups[fresh_rows(rows)]))
    names <- shorten(as.character(utils::head(groups, width)), width - 6)
    if (length(groups) <= width && sum(nchar(names, "width") + 2) <= width + 2) {
      return(if (length(groups) > 0) toString(names) else "none")
    }
    fitting <- names[cumsum(nchar(names, "width") + 2) <= width - 4]
    paste(toString(fitting), "and", big_number(length(groups) - length(fitting)), "more")
  })
}
