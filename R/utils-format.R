# Numbers, times and tables as text. Users' text is never a cli template here.

first_few <- function(x, most = 5) {
  paste0(paste(utils::head(x, most), collapse = ", "), if (length(x) > most) " and more")
}

in_rows <- function(rows) paste0(count_of(length(rows), "row"), ": ", first_few(sort(rows)))

big_number <- function(x) {
  format(
    x,
    big.mark = ",",
    scientific = abs(max(x, 0, na.rm = TRUE)) >= 1e15,
    trim = TRUE,
    decimal.mark = "."
  )
}

count_of <- function(n, noun) paste0(big_number(n), " ", noun, if (n != 1) "s")

# What the user gave, for the end of a message.
describe <- function(x) {
  if (is.atomic(x) && length(x) == 1 && !is.object(x) && is.null(dim(x))) {
    return(if (is.character(x)) encodeString(x, quote = '"') else format(x))
  }
  cli::format_inline("{.obj_type_friendly {x}}")
}

format_label <- function(start, end) sprintf("[%s, %s)", format_time(start), format_time(end))

format_time <- function(times) {
  if (inherits(times, "POSIXct")) {
    fraction <- if (any(bare(times) %% 1 != 0, na.rm = TRUE)) "%OS6" else "%S"
    # format() cuts digits off, so half a microsecond makes it round.
    return(format(times + 5e-7, paste0("%Y-%m-%d %H:%M:", fraction), usetz = TRUE))
  }
  trimws(if (is.object(times)) format(times) else format(times, digits = 15, scientific = 10))
}

format_fields <- function(fields, width = Inf) {
  heads <- format(paste0(names(fields), ": "))
  indent <- strrep(" ", nchar(heads[[1]]))
  wrap <- function(text, head) strwrap(text, width, initial = head, prefix = indent)
  unlist(Map(wrap, fields, heads), use.names = FALSE)
}

# A table as lines of text: the first column to the left, the others to the right.
format_table <- function(columns, left = 1) {
  cells <- lapply(seq_along(columns), function(j) {
    values <- columns[[j]]
    text <- if (is.numeric(values)) big_number(values) else values
    text[is.na(values)] <- "-"
    format(c(names(columns)[[j]], text), justify = if (j %in% left) "left" else "right")
  })
  trimws(do.call(paste, c(cells, sep = "  ")), "right")
}

shorten <- function(text, width = 24) as.character(cli::ansi_strtrim(encodeString(text), width))

table_text <- function(table) {
  table[] <- lapply(table, function(values) {
    ifelse(is.na(values), "-", if (is.numeric(values)) big_number(values) else values)
  })
  table
}

# Character references are text in every output format, and no table or maths can claim them.
escape_markdown <- function(text) {
  text <- gsub("[[:cntrl:]]", " ", text)
  marks <- gregexpr("[][\\\\`*_{}<>#|$&~^@\"']", text)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, 1L))
  })
  text
}

quoted_names <- function(names) first_few(paste0("`", shorten(names, 40), "`"))
