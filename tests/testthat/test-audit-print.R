faulty_audit <- function() {
  folds <- list(
    `{x}` = list(train = 1:9, test = 10:12),
    `<script>|*` = list(train = 15, test = 10:12),
    groups = list(train = 1, test = 20),
    empty = list(train = integer(), test = 1),
    fine = list(train = 1:5, test = 10)
  )
  audit_splitter(folds, horizon = 2, embargo = 2, groups = c(1:19, 1))
}

test_that("the verdict comes first", {
  expect_snapshot({
    audit_splitter(study_folds(n_splits = 2))
    faulty_audit()
    print(faulty_audit()[5:1, ], n = 1)
    audit_splitter(purged_kfold(10, 2))
  })
})

test_that("the widest audit fits 80 columns", {
  folds <- purged_kfold(2e9, 30, purge = 1e8, embargo = 1e8)
  names(folds) <- paste0(strrep("long ", 20), 1:30)
  expect_lte(max(nchar(utils::capture.output(audit_splitter(folds)), "width")), 80)
  times <- new_york("2024-01-01") + 1:2000 / 7
  audit <- audit_splitter(purged_kfold(
    2000,
    embargo = "1 s",
    prediction_times = times,
    horizon = 2,
    series = FALSE
  ))
  expect_lte(max(nchar(utils::capture.output(audit), "width")), 80)
})

render_audit <- function(format, envir = parent.frame()) {
  input <- file.path(withr::local_tempdir(.local_envir = envir), "audit.Rmd")
  writeLines(
    c("---", "title: Audit", "---", "```{r, echo = FALSE}", "audit", "audit[1:2]", "```"),
    input
  )
  rmarkdown::render(input, format, envir = list2env(list(audit = faulty_audit())), quiet = TRUE)
}

test_that("an audit knits to a table with its verdict, and names stay text", {
  skip_on_cran()
  skip_without("rmarkdown", "knitr")
  skip_if_not(rmarkdown::pandoc_available())
  html <- paste(readLines(render_audit(rmarkdown::html_fragment())), collapse = " ")
  expect_match(html, "<strong>Leakage in 1 of 5 folds")
  expect_match(html, ">&lt;script&gt;|*</td>", fixed = TRUE)

  # The PDF is made from this LaTeX.
  latex <- paste(readLines(render_audit(rmarkdown::latex_document())), collapse = " ")
  expect_match(latex, "\\textbf{Leakage in 1 of 5 folds", fixed = TRUE)
  expect_match(latex, "\\{x\\} & 9 & 3", fixed = TRUE)

  word <- utils::unzip(
    render_audit("word_document"),
    "word/document.xml",
    exdir = withr::local_tempdir()
  )
  word <- paste(readLines(word, warn = FALSE), collapse = " ")
  expect_match(word, "Leakage in 1 of 5 folds.*<w:tbl>.*&lt;script&gt;")
})

test_that("the R Markdown template renders", {
  skip_on_cran()
  skip_without("rmarkdown", "ggplot2")
  skip_if_not(rmarkdown::pandoc_available())
  draft <- file.path(withr::local_tempdir(), "audit.Rmd")
  rmarkdown::draft(draft, "leakage-audit", package = "purgefold", edit = FALSE)
  page <- rmarkdown::render(draft, rmarkdown::html_fragment(), envir = new.env(), quiet = TRUE)
  expect_match(readLines(page), "No leakage in", all = FALSE)
})
