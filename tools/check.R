# Builds the tarball and checks it as CRAN would, with and without the suggested packages. Then
# installs it, and the git repository, into empty libraries and runs the README's R code on each.
#
#   Rscript tools/check.R

source("tools/setup.R")
use_private_library()
needs <- c("Imports", "LinkingTo", "Config/Needs/tests", "VignetteBuilder")
install_missing(c(names(declared_packages(needs)), "remotes"))
root <- getwd()
work <- tempfile()
dir.create(work)
setwd(work)

run <- function(program, ...) {
  if (system2(file.path(R.home("bin"), program), c(...)) != 0) {
    stop("This failed: ", paste(c(program, ...), collapse = " "), call. = FALSE)
  }
}

# Nothing here may need the network.
Sys.setenv(
  MAKEFLAGS = "-j2",
  NOT_CRAN = "false",
  `_R_CHECK_CRAN_INCOMING_REMOTE_` = "false",
  `_R_CHECK_SYSTEM_CLOCK_` = "false",
  `_R_CHECK_FORCE_SUGGESTS_` = "false"
)
run("R", "CMD", "build", shQuote(root))
tarball <- dir(pattern = "[.]tar[.]gz$")

# These notes are about the submission or the machine, not the package.
expected <- "CRAN incoming feasibility|future file timestamps|compilation flags used|package dependencies"
for (depends_only in c("false", "true")) {
  Sys.setenv(`_R_CHECK_DEPENDS_ONLY_` = depends_only)
  run("R", "CMD", "check", "--as-cran", "--no-manual", tarball)
  findings <- tools::check_packages_in_dir_details(logs = "purgefold.Rcheck/00check.log")
  is_fine <- findings$Status %in%
    c("OK", "INFO", "Note_to_CRAN_maintainers") |
    (findings$Status == "NOTE" & grepl(expected, findings$Check))
  if (!all(is_fine)) {
    print(findings[!is_fine, ])
    quit(status = 1)
  }
}

readme <- readLines(file.path(root, "README.md"))
fences <- cumsum(startsWith(readme, "```"))
writeLines(readme[fences %in% fences[readme == "```r"] & !startsWith(readme, "```")], "readme.R")
installers <- list(
  tarball = function(lib) utils::install.packages(tarball, lib, repos = NULL, type = "source"),
  git = function(lib) {
    remotes::install_git(
      paste0("file://", root),
      git = "external",
      lib = lib,
      upgrade = FALSE,
      force = TRUE
    )
  }
)
for (source in names(installers)) {
  lib <- file.path(work, source)
  dir.create(lib)
  installers[[source]](lib)
  script <- sprintf(
    "library(purgefold, lib.loc = %s); source('readme.R', echo = TRUE)",
    deparse(lib)
  )
  run("Rscript", "-e", shQuote(script))
}
