# An audit is a data frame that users may cut up, so these methods read only the rows and columns
# that it still has.

# All that can be wrong with a fold, the worst first.
#
# verdict    its word in a table
# holds      which folds of an audit have it
# finding    its sentence, given how many folds of how many
# condition  for a leak, the class of error that an assertion raises
# check      what looking for it is called, and `is_checked`, the folds in which that was done
# is_doubt   whether it stands in the way of "No leakage"
new_fault <- function(
  verdict,
  holds,
  finding,
  condition = NULL,
  check = NULL,
  is_checked = NULL,
  is_doubt = TRUE
) {
  mget(names(formals()))
}

fault_kinds <- list(
  temporal = new_fault(
    "leaks",
    function(audit) (audit$leaking_rows > 0) %in% TRUE,
    function(folds, audit) {
      rows <- count_of(sum(as.double(audit$leaking_rows), na.rm = TRUE), "training row")
      sprintf("Leakage in %s: test labels overlap %s.", folds, rows)
    },
    "temporal_leakage",
    "overlap of labels",
    function(audit) !is.na(audit$leaking_rows)
  ),
  embargo = new_fault(
    "in embargo",
    function(audit) audit$embargo_respected %in% FALSE,
    function(folds, audit) sprintf("The embargo is broken in %s.", folds),
    "embargo_violation",
    "embargo",
    function(audit) !is.na(audit$embargo_respected)
  ),
  group = new_fault(
    "shares groups",
    function(audit) audit$groups_disjoint %in% FALSE,
    function(folds, audit) sprintf("Training and test rows share a group in %s.", folds),
    "group_leakage",
    "groups",
    function(audit) !is.na(audit$groups_disjoint)
  ),
  workflow = new_fault(
    "workflow leaks",
    function(audit) column_or_na(audit, "workflow_leakage_free") %in% FALSE,
    function(folds, audit) {
      causes <- unique(unlist(attr(audit, "workflow_leaks")[audit[["fold"]]]))
      c(sprintf("Leakage in the workflow, in %s.", folds), causes)
    },
    "temporal_leakage",
    "workflow",
    function(audit) !is.na(column_or_na(audit, "workflow_leakage_free"))
  ),
  censoring = new_fault(
    "not cut",
    function(audit) column_or_na(audit, "follow_up_is_cut") %in% FALSE,
    function(folds, audit) {
      causes <- unique(unlist(attr(audit, "uncut")[audit[["fold"]]]))
      c(sprintf("Leakage of follow-up that is not cut, in %s.", folds), causes)
    },
    "temporal_leakage"
  ),
  features = new_fault(
    "features leak",
    function(audit) column_or_na(audit, "features_leakage_free") %in% FALSE,
    function(folds, audit) attr(audit, "feature_findings") %||% "Leakage in the predictors.",
    "temporal_leakage"
  ),
  unusable = new_fault(
    "unusable",
    function(audit) (audit$final_train_size == 0 | audit$test_size == 0) %in% TRUE,
    function(folds, audit) sprintf("Unusable: %s, for lack of training or test rows.", folds),
    is_doubt = FALSE
  ),
  unjudged = new_fault(
    "not judged",
    function(audit) is.na(audit$leaking_rows),
    function(folds, audit) {
      paste0(
        "No verdict on time in ",
        folds,
        ": the labels have no end to judge by. Give evaluation_times, horizon or a positive purge."
      )
    }
  ),
  unjudged_features = new_fault(
    "not judged",
    function(audit) is.na(audit[["features_leakage_free"]] %||% logical(nrow(audit))),
    function(folds, audit) attr(audit, "feature_findings") %||% "No verdict on the predictors."
  ),
  one_class = new_fault(
    "one class",
    function(audit) column_or_na(audit, "test_has_one_class") %in% TRUE,
    function(folds, audit) {
      sprintf("The test rows have one class in %s, so scores such as AUC are undefined.", folds)
    },
    is_doubt = FALSE
  )
)

column_or_na <- function(audit, name) audit[[name]] %||% rep(NA, nrow(audit))

leak_kinds <- function() names(Filter(function(kind) !is.null(kind$condition), fault_kinds))

has_verdict <- function(audit) {
  needed <- c(
    "id",
    "final_train_size",
    "test_size",
    "rows_removed_by_purge",
    "rows_removed_by_embargo",
    "leaking_rows",
    "embargo_respected",
    "groups_disjoint"
  )
  nrow(audit) > 0 && all(needed %in% names(audit))
}

# For each kind of fault, a logical for each fold.
audit_faults <- function(audit) lapply(fault_kinds, function(kind) kind$holds(audit))

fold_verdicts <- function(audit) {
  verdicts <- rep("clean", nrow(audit))
  for (kind in rev(fault_kinds)) {
    verdicts[kind$holds(audit)] <- kind$verdict
  }
  verdicts
}

# Sentences, the first of which is the verdict.
audit_verdict <- function(audit) {
  counts <- vapply(audit_faults(audit), sum, 1L)
  folds <- count_of(nrow(audit), "fold")
  found <- fault_kinds[counts > 0]
  findings <- Map(
    function(kind, count) kind$finding(paste(big_number(count), "of", folds), audit),
    found,
    counts[counts > 0]
  )
  is_clean <- !any(vapply(found, `[[`, NA, "is_doubt"))
  c(if (is_clean) paste0("No leakage in ", folds, "."), unlist(findings, use.names = FALSE))
}

# The checks that every fold passed, and those that were not made in every fold.
audit_checks <- function(audit) {
  kinds <- Filter(function(kind) !is.null(kind$check), fault_kinds)
  names <- vapply(kinds, `[[`, "", "check")
  made <- vapply(kinds, function(kind) mean(kind$is_checked(audit)), 1)
  has_failed <- vapply(kinds, function(kind) any(kind$holds(audit)), NA)
  passed <- names[made == 1 & !has_failed]
  # Bare folds have no workflow to check.
  is_left <- made < 1 & (made > 0 | names != "workflow")
  unchecked <- paste0(names, ifelse(made > 0, " in some folds", ""))[is_left]
  has_features <- !is.null(audit[["features_leakage_free"]])
  unchecked <- c(unchecked, attr(audit, "unchecked"), if (!has_features) "predictors")
  c(
    Passed = if (length(passed) > 0) toString(passed),
    `Not checked` = if (length(unchecked) > 0) toString(unchecked)
  )
}

# All that the verdict rests on, by name.
audit_grounds <- function(audit) c(attr(audit, "settings"), audit_checks(audit))

audit_ids <- function(audit) {
  if (is.null(audit[["id2"]])) {
    audit$id
  } else {
    ifelse(is.na(audit$id2), audit$id, paste(audit$id, audit$id2, sep = "/"))
  }
}

# At most `n` folds, in order, those with faults being the last to go.
shown_folds <- function(audit, n) {
  sort(utils::head(order(fold_verdicts(audit) == "clean", method = "radix"), n))
}

audit_table <- function(audit, n) {
  verdicts <- fold_verdicts(audit)
  shown <- shown_folds(audit, n)
  vctrs::data_frame(
    id = audit_ids(audit)[shown],
    train = audit$final_train_size[shown],
    test = audit$test_size[shown],
    purged = audit$rows_removed_by_purge[shown],
    embargoed = audit$rows_removed_by_embargo[shown],
    leaking = audit$leaking_rows[shown],
    verdict = verdicts[shown]
  )
}

table_note <- function(audit, n) {
  if (nrow(audit) > n) {
    sprintf("Showing %s of %s, faulty ones first.", n, count_of(nrow(audit), "fold"))
  }
}

outcome_sides <- c("train", "test", "removed")

# Text columns for a table of folds, or NULL for an audit that has no outcome.
outcome_table <- function(audit, n) {
  audit <- audit[shown_folds(audit, n), ]
  means <- paste0(outcome_sides, "_outcome_mean")
  if (!all(means %in% names(audit))) {
    return(NULL)
  }
  cells <- lapply(outcome_sides, function(side) {
    mean <- audit[[paste0(side, "_outcome_mean")]]
    events <- audit[[paste0(side, "_events")]]
    text <- if (is.null(events)) {
      formatC(mean, digits = 3, format = "g", flag = "#")
    } else {
      sprintf("%s (%.1f%%)", big_number(events), 100 * mean)
    }
    replace(trimws(text), is.na(mean), NA)
  })
  measure <- if (is.null(audit[["test_events"]])) "mean" else "events"
  vctrs::data_frame(
    id = audit_ids(audit),
    !!!rlang::set_names(cells, paste(outcome_sides, measure))
  )
}
