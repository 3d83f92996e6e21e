# For each of `n` rows, the row of its series from which it takes its values in one placebo.
# `moving` comes from `moving_rows()`.
draw_sources <- function(moving, n, seed) with_engine(cpp_draw_sources(moving, n, seed))

# The price columns of that placebo, as a list. `links` comes from `series_links()`, and `ratios`
# from `price_ratios()`.
rebuild_prices <- function(links, sources, ratios) {
  with_engine(cpp_rebuild_prices(links, sources, ratios))
}
