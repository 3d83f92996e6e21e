#' Labels, spans, purge and embargo
#'
#' The rules that every splitter, audit and check shares.
#'
#' Each row is a prediction, made at one time, of an outcome that is known at a later one. A model
#' must not train on an outcome that was still unfolding during its test. The **purge** removes
#' those training rows. Predictors also look back, so the rows just after a test period still
#' carry what happened in it. The **embargo** is a further wait that removes those too.
#'
#' @section Labels and bars:
#' A row's **label** is the half-open interval `[prediction time, evaluation time)`, so a label
#' that ends exactly when another starts does not overlap it. Equal times make an instant.
#'
#' A label that is still **open** has the evaluation time `Inf`, and reaches every later bar. `NA`
#' is an error. For labels that end at an event, such as a death, see [purgefold-censoring].
#'
#' A **bar** is one distinct prediction time. All counts are in bars, and no test block cuts a bar
#' in two. Without times, each row is a bar and an instant. Rows may come in any order; results
#' hold your row numbers, ascending.
#'
#' A data frame always names its times; `prediction_times = .row` says that its rows are in time
#' order. Given a data frame or times, every splitter needs `evaluation_times`, `horizon` or a
#' purge, of which `0` opts out.
#'
#' @section Series:
#' `horizon = 5` ends a label at the fifth bar after its own. With `series`, such as a column of
#' assets, a counted `horizon`, `purge`, `gap` or `embargo` steps through the bars of the row's own
#' series, so halts and closing times are allowed for. `series = FALSE` counts the bars of all rows
#' together, as shares, windows and blocks always do. If every series has every bar, the two agree.
#'
#' A count that ends the labels needs one or the other: a counted `horizon`, or a counted purge
#' with no label end. You may leave it out only if there are no times, if they are the index of an
#' xts, zoo or ts, or if no two are tied and they are dates, months or consecutive whole numbers.
#' The verdict then says that the rows were taken to be one series. Date-times always need it.
#'
#' People drop the last rows of a series, which have no outcome yet. If a series ends before the
#' data does, nothing then shows when its last labels end. A holdout or a walk takes them to be
#' open, and purges them. So do other folds if any series halts, by lacking a bar between its first
#' and last; those that would test such a row and train on later ones are refused, and need
#' `evaluation_times` or a duration. If no series ever halts, none is taken to halt after its last
#' row either, and the verdict says so.
#'
#' An embargo or an added purge that counts past the last row of a series with holes lasts as long
#' as its longest whole count. A count of all rows' bars that runs past the data reaches the last
#' bar, and reports that bar's time as its end.
#'
#' @section Times:
#' Times may be `Date`, `POSIXct`, `POSIXlt`, `nanotime`, `yearmon`, `difftime`, clock's dates and
#' time points, plain numbers or text. Text has the year first and the month in digits, as in
#' `"2020-01-31 16:00"`, `"2020/01/31"` or `"2020-01"`, and is in UTC unless it has an offset.
#' Date-times and `difftime` are compared in whole microseconds, `yearmon` in months, whole numbers
#' and `nanotime` exactly, and other numbers within
#' `8 * .Machine$double.eps * max(abs(prediction_times))`.
#'
#' @section Spans:
#' One kind of value serves `purge`, `gap`, `embargo`, `horizon`, `train`, `test`, `step` and
#' `test_size`. Letter case does not matter.
#'
#' | value | meaning |
#' | --- | --- |
#' | `5`, `1`, `0` | that many bars |
#' | `0.01` | that share of all bars, rounded down (`test_size`: rounded). Not for `horizon` |
#' | `"5 days"`, `"2 weeks"`, `"3 months"`, `"1 year"`, `"2D"`, a period | calendar time |
#' | `"90 min"`, `"1h"`, `"250 ms"`, a `difftime`, a duration | elapsed time |
#' | `I(2.5)` | that much of a numeric time column's own unit |
#'
#' Calendar time runs in the column's time zone: 16:00 plus a day is 16:00 across a clock change,
#' and 31 January plus a month is the end of February. A skipped time moves to the end of the gap,
#' and a repeated one takes the later. A `POSIXct` with no zone of its own is in R's current one.
#' A calendar span is at most 10,000 years. Where every bar is in the last week of a month of its
#' own, months are counted whole: a month from one bar is the next month's bar. `test_size` counts
#' whole months on any monthly bars. `I()` is refused on
#' whole numbers that all read as yyyymmdd or yyyymm dates.
#'
#' @section Purge:
#' A row's **reach** is the last bar whose time is before its evaluation time plus `purge` (for an
#' instant: at or before), and never less than its own bar. A `purge` in bars adds to the reach.
#' Two rows overlap when the later one's bar is within the earlier one's reach. A training row that
#' overlaps any test row is purged.
#'
#' ```
#' bar       1  2  3  4  5  6  7  8  9 10 11 12     horizon = 3, embargo = 2
#' test               [--------)
#'                       [--------)
#' role      o  p  p  T  T  p  p  e  e  o  o  o     o train, p purged, e embargoed
#' ```
#'
#' @section Embargo:
#' The embargo only looks forward. For each test row it covers:
#'
#' | `embargo_from` | `k` bars | a duration `d`, both ends included |
#' | --- | --- | --- |
#' | `"purge"` | later bars up to `reach + k` | from its evaluation time to `d` past the purge |
#' | `"test"` | later bars up to `own + k` | from its evaluation time to `d` past that |
#'
#' The purge ends at the later of the evaluation time plus `purge` and the reach's time. With
#' `"test"`, a long label swallows a counted embargo; it exists to reproduce other tools' folds.
#'
#' @section Folds and their data:
#' Folds own a copy of their labels, and know which columns those came from. If a frame no longer
#' agrees with them, because it was sorted, merged or edited, then `analysis()`, [as_rset()] and the
#' audit stop. New columns and changed predictors are fine. Labels that came from no column are
#' checked through a sample of the frame's other values.
#'
#' Folds made from a row count look for their times in the first frame that they meet, in any class
#' of time. If they have no times, they look for a column of times that is in order. A frame whose
#' times all disagree is refused. If it has none, the verdict lists row order as not checked.
#'
#' @section Limits:
#' Up to 2^31 - 1 rows and one million folds.
#'
#' @name purgefold-rules
#' @examples
#' days <- as.Date("2024-01-01") + 0:11
#' folds <- purge_folds(
#'   list(list(test = 4:5)),
#'   prediction_times = days, horizon = 3, embargo = "1 day"
#' )
#' fold_ranges(folds)
NULL
