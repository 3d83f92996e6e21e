#' Survival, churn and default: cutting follow-up
#'
#' When a label ends at an event, such as a death, the outcome decides how long it is. Removing
#' every label that runs into the test period would then keep those who had the event early, and
#' drop those who lived. `censor` keeps them all, as an analyst would have seen them on the day
#' that the test period starts: still being followed, with no event so far.
#'
#' @section What is cut:
#' `censor` is a right-censored `Surv` column, or the columns `c(time, status)`. A training row
#' whose label runs into a later test span is kept, and [rsample::analysis()] gives it
#'
#' * follow-up that ends at the **cutoff**: the span's first prediction time, less any purge;
#' * no event, in the status' own coding: 0 and 1, 1 and 2, or logical;
#' * the cutoff in its `evaluation_times` column.
#'
#' An event on the cutoff itself stays. A row that starts on or after the cutoff has no follow-up
#' left, and is purged. Test rows and your own frame are not changed, and rows after a test span
#' are purged as usual. Inner folds of a censored split are made from the cut rows, so their test
#' rows too end at the outer cutoff.
#'
#' Follow-up runs from a row's prediction time to its evaluation time, in any one unit. The two
#' must be proportional, to within the follow-up's rounding, a day on dates, and half a percent.
#' A row with no event may have less follow-up than its label, which may be open. Late entry,
#' interval censoring and competing risks are refused, and so is a purge that counts the bars of
#' series with holes.
#'
#' @section When you are asked:
#' A row is **skipped** if it is purged for running into a later test span, while one that starts
#' no earlier is kept. Splitting a frame or a table by `evaluation_times` is an error if a fold
#' skips at least 50 rows and over a quarter of its skipped and training rows together, or any row
#' of a frame with a `Surv` column. Give `censor`, predict an outcome at a fixed `horizon`, or
#' write `censor = FALSE` if each label's length was known in advance.
#'
#' @section What the audit checks:
#' The verdict counts the rows that were cut or skipped, and the test labels that are still open.
#' It is not clean if the `outcome`, or a saved workflow's, reads a column that is not cut, or if
#' the follow-up is among the predictors. Nor is it clean if the frame has another `Surv` column or
#' a copy of the time, the status or the label's end, unless a saved workflow leaves that unused.
#' Other columns that were recorded later, such as a cause of death, cannot be told from
#' predictors: drop them.
#'
#' @section Limits:
#' Row numbers cannot carry a cut. So `censor` needs a data frame, and [fold_indices()],
#' `as.integer()`, the weights and the converters for caret, mlr3 and xgboost refuse such folds.
#' Take training sets with `analysis()`, as tune does, and never as `split$data[split$in_id, ]`.
#'
#' @name purgefold-censoring
#' @examplesIf rlang::is_installed("survival")
#' patients <- transform(survival::rotterdam, entry = as.Date(paste0(year, "-07-01")))
#' patients$end <- patients$entry + patients$dtime
#' five_year_survival <- function(...) {
#'   split <- train_test_split(
#'     patients, test_start = "1990-01-01",
#'     prediction_times = entry, evaluation_times = end, ...
#'   )
#'   curve <- survival::survfit(survival::Surv(dtime, death) ~ 1, rsample::training(split))
#'   summary(curve, times = 5 * 365.25)$surv
#' }
#'
#' # With all their later follow-up, 73% of these patients were alive after five years.
#' five_year_survival(censor = c(dtime, death))
#' five_year_survival(censor = FALSE)
NULL
