# The fastest plain R that we could write for each job. It assumes sorted rows, and validates
# nothing.

# Minute bars with labels of 1 to 50 bars.
minute_bars <- function(n) {
  set.seed(1)
  starts <- as.POSIXct("2020-01-01", tz = "UTC") + 60 * seq_len(n)
  list(n = n, starts = starts, ends = starts + 60 * sample.int(50, n, TRUE))
}

shuffle <- function(bars) {
  rows <- sample.int(bars$n)
  list(n = bars$n, starts = bars$starts[rows], ends = bars$ends[rows])
}

plain_cpcv <- function(bars, n_groups, n_test, embargo = bars$n %/% 100) {
  starts <- unclass(bars$starts)
  ends <- unclass(bars$ends)
  n <- bars$n
  blocks <- seq_len(n_groups)
  size <- n %/% n_groups + (blocks <= n %% n_groups)
  last <- cumsum(size)
  first <- last - size + 1
  earliest <- findInterval(starts[first], cummax(ends)) + 1
  latest_ends <- vapply(blocks, function(g) max(ends[first[g]:last[g]]), 1)
  until <- pmin(n, findInterval(latest_ends, starts, left.open = TRUE) + embargo)
  from <- lapply(blocks, function(g) {
    before <- seq_len(max(0, first[g] - earliest[g])) + earliest[g] - 1
    c(before[ends[before] > starts[first[g]]], first[g])
  })
  to <- lapply(blocks, function(g) c(utils::head(from[[g]], -1), until[g]))
  utils::combn(n_groups, n_test, simplify = FALSE, FUN = function(tested) {
    holes <- unlist(from[tested])
    sorted <- order(holes, method = "radix")
    begin <- c(1, cummax(unlist(to[tested])[sorted]) + 1)
    width <- c(holes[sorted], n + 1) - begin
    list(
      train = sequence(width[width > 0], begin[width > 0]),
      test = sequence(size[tested], first[tested])
    )
  })
}

plain_overlap <- function(bars, train, test) {
  starts <- unclass(bars$starts)
  ends <- unclass(bars$ends)
  met <- findInterval(ends[train], starts[test], left.open = TRUE) + 1L
  mean(c(-Inf, cummax(ends[test]))[met] > starts[train])
}

plain_pbo <- function(trials, n_groups) {
  half <- nrow(trials) / 2
  block <- rep(seq_len(n_groups), each = nrow(trials) / n_groups)
  chosen <- utils::combn(n_groups, n_groups / 2)
  splits <- ncol(chosen)
  member <- matrix(0, splits, n_groups)
  member[cbind(rep(seq_len(splits), each = n_groups / 2), c(chosen))] <- 1
  sums <- member %*% rowsum(trials, block)
  squares <- member %*% rowsum(trials * trials, block)
  inside <- sums / half / sqrt((squares - sums^2 / half) / (half - 1))
  outside <- inside[splits:1, ]
  best <- outside[cbind(seq_len(splits), max.col(inside, "first"))]
  mean(2 * (rowSums(outside < best) + (rowSums(outside == best) + 1) / 2) <= ncol(trials) + 1)
}

# The least that any splitter must do: read both columns once, and see that they are in order.
one_pass <- Rcpp::cppFunction(
  "bool one_pass(NumericVector starts, NumericVector ends) {
     const double* start = starts.begin();
     const double* end = ends.begin();
     bool is_valid = true;
     for (R_xlen_t i = 1, n = starts.size(); i < n; ++i) {
       is_valid &= (start[i - 1] <= start[i]) & (start[i] <= end[i]);
     }
     return is_valid;
   }",
  env = new.env()
)

# A daily panel sorted by asset, whose assets are listed and delisted at random.
daily_panel <- function(n, n_days = 4000) {
  set.seed(1)
  days <- as.Date("2005-01-03") + which(seq_len(n_days * 7 / 5) %% 7 %in% 1:5) - 1
  lives <- sample(n_days / 10:1, 10 * n / n_days + 1, TRUE) %/% 1
  firsts <- floor(stats::runif(length(lives)) * (n_days - lives)) + 1
  starts <- days[sequence(lives, firsts)[seq_len(n)]]
  assets <- rep(sprintf("A%04d", seq_along(lives)), lives)[seq_len(n)]
  list(n = n, starts = starts, ends = starts + 14, assets = assets)
}
