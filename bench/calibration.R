# Error rates at a nominal 5%, with default arguments. It stops if one is out of bounds.
# `Rscript bench/run.R calibration [regex]` runs the sections whose names match, and all by default.

source("tests/testthat/helper-error-rates.R")

percent <- function(rates) sprintf("%.1f%%", 100 * rates)

misses <- character()

# `alarms` must be at most `most`, and `covered` at least `1 - most`.
require_rates <- function(name, alarms = 0, covered = 1, most = 0.08) {
  if (any(alarms > most, covered < 1 - most)) misses <<- c(misses, name)
}

sections <- c("tables", "power", "tune", "fitted", "placebo")
for (section in grep(c(args[-1], "")[[1]], sections, value = TRUE)) {
  source(file.path("bench", paste0("calibration-", section, ".R")), local = new.env())
}

if (length(misses) > 0) {
  stop("Out of bounds: ", toString(misses))
}
