# A leak may touch a few rows that stand out nowhere, and one cut a run cannot visit every bar. But
# a column that looks back only so far has forgotten an altered bar soon after it. So a sweep alters
# every so many bars, and looks for a row that moved after forgetting the last: it may have seen
# the next. Only a probe then says whether it did.

# Up to this period, sweeps alter every bar in turn.
longest_full_sweep <- 22

sweep_bars <- function(subject, is_open, last_run) {
  axis <- subject$axis
  # Where series keep their own hours, a bar of each takes several shared ones.
  width <- as.integer(round(axis$bars / max(axis$last - axis$first + 1)))
  memory <- measure_back(subject, ahead = 0)
  periods <- unique(memory[is_open] + 2)
  periods <- periods[periods * width <= axis$bars / 3]
  if (length(periods) == 0) {
    return(invisible())
  }
  short <- max(periods[periods <= longest_full_sweep], 0)
  long <- max(periods)
  sweeps <- rbind(
    cbind(rep(short, short), seq_len(short)),
    if (long > short) cbind(long, evenly_spaced(long - 1, 26 - short))
  )
  for (i in seq_len(nrow(sweeps))) {
    if (subject$runs + 2 > last_run) {
      break
    }
    kind <- c("high", "low")[[i %% 2 + 1]]
    moved <- sweep_once(subject, kind, sweeps[i, 1] * width, (sweeps[i, 2] - 1) * width, width)
    for (j in which(is_open & moved$distance > memory)) {
      if (is_open[[j]] && subject$runs < last_run) {
        is_open[which(probe_at(subject, "ahead", kind, moved$cut[[j]])$distance > 0)] <- FALSE
        memory[[j]] <- moved$distance[[j]]
      }
    }
  }
}

# Alters `width` bars in every `period`, from the bar `phase`. For each column: the `distance` in
# own bars from the last of them to its furthest moved row, and the `cut` before the next.
sweep_once <- function(subject, kind, period, phase, width) {
  axis <- subject$axis
  since <- as.integer((seq_len(axis$bars) - phase) %% period)
  altered <- which((since < width)[axis$places$bar])
  result <- try_make(subject, changed_data(subject, altered, kind, is_scaled = TRUE))
  if (!is.data.frame(result)) {
    return(NULL)
  }
  places <- subject$places
  last <- seq_len(axis$bars) - since + width - 1L
  cuts <- last - width + period
  rows <- find_rows(subject, result)$made
  is_judged <- c(FALSE, since >= width & cuts < axis$bars)[places$bar + 1L]
  judged <- which(is_judged & !is.na(rows))
  bars <- places$bar[judged]
  distance <- places$own[judged] - own_bar(axis, pmax(last, 0L)[bars], places$series[judged])
  pairs <- new_row_pairs(judged, rows[judged], distance)
  moved <- compare_columns(subject, result, pairs, back_tolerance)
  moved[moved == 0] <- NA
  list(distance = distance[moved], cut = as.integer(cuts[bars[moved]]))
}
