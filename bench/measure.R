seconds_of <- function(job, repeats = 1) {
  started <- Sys.time()
  for (i in seq_len(repeats)) {
    job()
  }
  as.double(Sys.time() - started, units = "secs") / repeats
}

# The median of several samples. Each lasts long enough to pay for its garbage collection.
seconds <- function(job, budget = 1) {
  gc()
  first <- seconds_of(job)
  if (first > 2 * budget) {
    return(seconds_of(job))
  }
  once <- seconds_of(job)
  repeats <- max(1, floor(budget / 5 / once))
  stats::median(replicate(if (once > budget / 2) 3 else 5, seconds_of(job, repeats)))
}

# How much R's heap has grown while the result of `job` is held.
megabytes_held <- function(job) {
  used <- function() sum(gc()[, "used"] * c(56, 8)) / 1e6
  before <- used()
  result <- job()
  force(result)
  used() - before
}

format_seconds <- function(seconds) {
  ifelse(seconds < 1, paste(signif(1000 * seconds, 2), "ms"), paste(signif(seconds, 2), "s"))
}

table_row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")

table_head <- function(...) {
  cat("\n")
  table_row(...)
  table_row(rep("---", length(c(...))))
}

# Seconds, and the most megabytes that the process holds above what it held before. Each is the
# least of three runs, after one to warm up. Linux only.
cold_cost <- function(job) {
  read <- function(field) {
    as.double(gsub("[^0-9]", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1000
  }
  job()
  costs <- replicate(3, {
    release_memory()
    writeLines("5", "/proc/self/clear_refs")
    before <- read("VmRSS")
    c(seconds_of(job), read("VmHWM") - before)
  })
  apply(costs, 1, min)
}

# The allocator reuses small blocks but maps large ones afresh, which would favour the smaller size.
release_memory <- local({
  code <- "void trim() { malloc_trim(0); }"
  delayedAssign("trim", Rcpp::cppFunction(code, includes = "#include <malloc.h>", env = new.env()))
  function() {
    gc()
    trim()
  }
})
