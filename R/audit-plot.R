#' @rdname purgefold-plots
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_audit <- function(object, ...) {
  call <- current_env()
  check_no_dots(..., call = call)
  if (!has_verdict(object)) {
    stop_input("{.arg object} has lost rows or columns that the picture needs.", call = call)
  }
  verdicts <- fold_verdicts(object)
  faulty <- which(verdicts != "clean")
  spaced <- evenly_spaced(nrow(object), most_drawn)
  shown <- sort(utils::head(union(if (length(faulty) < most_drawn) faulty, spaced), most_drawn))
  audit <- object[shown, ]
  leaking <- pmax(audit$leaking_rows, 0, na.rm = TRUE)
  rows <- cbind(
    train = audit$final_train_size - leaking,
    leaking = leaking,
    purged = audit$rows_removed_by_purge,
    embargoed = audit$rows_removed_by_embargo,
    unused = audit[["rows_removed_by_finalization"]],
    test = audit$test_size
  )
  rows[is.na(rows)] <- 0
  ends <- t(apply(rows, 1, cumsum))
  bars <- data.frame(
    fold = c(row(rows)),
    role = factor(colnames(rows)[col(rows)], colnames(rows)),
    from = c(ends - rows),
    to = c(ends)
  )
  marks <- data.frame(fold = seq_along(shown), at = 1.02 * max(ends), verdict = verdicts[shown])
  marks <- marks[!marks$verdict %in% c("clean", "not judged"), ]
  half <- band_height(length(shown)) / 2
  ggplot2::ggplot(bars[bars$to > bars$from, ]) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$from,
      xmax = .data$to,
      ymin = .data$fold - half,
      ymax = .data$fold + half,
      fill = .data$role
    )) +
    ggplot2::geom_point(
      ggplot2::aes(.data$at, .data$fold, shape = .data$verdict),
      marks,
      colour = role_colours[["leaking"]],
      size = if (nrow(marks) > 60) 1 else 2.5
    ) +
    fold_axis(audit_ids(audit), nrow(object)) +
    ggplot2::scale_x_continuous("Rows", labels = big_number) +
    ggplot2::labs(
      shape = NULL,
      title = paste(strwrap(audit_verdict(object)[[1]], 70), collapse = "\n")
    )
}
