# Rewrites the generated files: Rscript tools/document.R

source("tools/setup.R")
use_private_library()
install_missing(c("ggplot2", "Rcpp", "roxygen2"))
Rcpp::compileAttributes()
write_objects()
install_purgefold()
roxygen2::roxygenise(load_code = "installed")

folds <- purgefold::combinatorial_purged_cv(
  purgefold::stock_panel(horizon = 40),
  n_groups = 5,
  embargo = "1 month",
  prediction_times = date,
  evaluation_times = label_end
)
picture <- ggplot2::autoplot(folds)
ggplot2::ggsave("man/figures/folds.png", picture, width = 7, height = 3, dpi = 110, bg = "white")
