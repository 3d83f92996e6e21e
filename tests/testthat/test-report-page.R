skip_without("htmltools")

page_of <- function(text) {
  html_page("Title", html_section("Part", text), html_section("Empty", NULL))
}

test_that("a page replaces a file, keeps its mode and links, and leaves nothing else", {
  skip_on_os("windows")
  folder <- withr::local_tempdir()
  file <- file.path(folder, "page.html")
  link <- file.path(folder, "link.html")
  writeLines("old", file)
  Sys.chmod(file, "600")
  file.symlink(file, link)
  write_page(page_of("<\u00e9>"), link, NULL)
  page <- paste(readLines(file, encoding = "UTF-8"), collapse = " ")
  expect_match(page, "<h2>Part</h2>.*<p>&lt;\u00e9&gt;</p>")
  expect_no_match(page, "Empty")
  expect_equal(format(file.mode(file)), "600")
  expect_equal(dir(folder, all.files = TRUE, no.. = TRUE), c("link.html", "page.html"))
})

test_that("a write that fails half way leaves the old file whole", {
  folder <- withr::local_tempdir()
  file <- file.path(folder, "page.html")
  writeLines("old", file)
  local_mocked_bindings(write_bytes = function(bytes, file) {
    writeBin(bytes[1:10], file)
    failing_on_warning(warning("No space left on device"))
  })
  expect_input_error(write_page(page_of("new"), file, NULL), "No space left")
  expect_equal(readLines(file), "old")
  expect_equal(dir(folder, all.files = TRUE, no.. = TRUE), "page.html")
})
