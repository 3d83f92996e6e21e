# Installs the package and prints Markdown tables. From the repository's root:
#
#   Rscript bench/run.R                   ratios against plain R, rsample and the memory floor
#   Rscript bench/run.R scaling [regex]   every export and shape, from 1,000 to 10 million rows
#   Rscript bench/run.R limits            refusals; run it under `ulimit -v 2000000`
#   Rscript bench/run.R optimism          how much random folds flatter a model
#   Rscript bench/run.R saving            saved sizes, and tuning on workers
#   Rscript bench/run.R features          the feature audit against the user's own code
#   Rscript bench/run.R paths             paths, portfolio returns and weights
#   Rscript bench/run.R comparison        compare_models() against plain R
#   Rscript bench/run.R placebo           what the placebo test adds to a study
#   Rscript bench/run.R calibration       false alarms and coverage on data with no skill
#   Rscript bench/run.R tables            100 million rows in Parquet, through DuckDB

source("tools/setup.R")
args <- commandArgs(trailingOnly = TRUE)
suite <- match.arg(c(args, "ratios")[[1]], sub("[.]R$", "", dir("bench")))
peers <- c("mirai", "nanotime", "PerformanceAnalytics", "ranger", "tidyr")
install_purgefold(also = c(peers, names(declared_packages("Config/Needs/tests"))))
library(purgefold)
options(cli.progress_show_after = Inf)
source("bench/measure.R")
source("bench/baselines.R")
cat(R.version.string, "on", R.version$platform, "\n")
source(file.path("bench", paste0(suite, ".R")))
