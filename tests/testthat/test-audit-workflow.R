skip_without("parsnip", "recipes", "tune", "workflows")
local_partial_matching()

data <- transform(study_data(90)[-1], end = day + 1 + seq_along(day) %% 5)
folds <- purged_kfold(data, 2, prediction_times = day, evaluation_times = end)
saving <- tune::control_grid(save_workflow = TRUE)

fitted <- function(preprocessor, model = parsnip::linear_reg(), resamples = folds) {
  tune::fit_resamples(workflows::workflow(preprocessor, model), resamples, control = saving)
}

# Fitting is slow, and only the saved workflow is read.
results <- fitted(y ~ x)
is_clean <- function(preprocessor, model = parsnip::linear_reg(), ...) {
  workflow <- workflows::add_model(workflows::workflow(preprocessor), model, ...)
  unique(audit_splitter(`attr<-`(results, "workflow", workflow))$workflow_leakage_free)
}

test_that("the label's end is found in a formula and among variables", {
  expect_false(is_clean(y ~ .))
  expect_false(is_clean(y ~ x:as.numeric(end - day)))
  expect_false(is_clean(y ~ x + offset(as.numeric(end))))
  expect_true(is_clean(y ~ . - end))
  expect_true(is_clean(as.numeric(end - day) ~ .))
  expect_false(is_clean(workflows::workflow_variables(y, everything())))
  expect_true(is_clean(workflows::workflow_variables(y, c(x, day))))
  expect_true(is_clean(workflows::workflow_variables(y, everything()), formula = y ~ x))
})

test_that("a recipe leaks if the end reaches a predictor, whatever its role", {
  all <- recipes::recipe(y ~ ., data)
  aside <- recipes::update_role(all, end, new_role = "label")
  expect_false(is_clean(all))
  expect_true(is_clean(aside))
  expect_true(is_clean(recipes::step_rm(all, end)))
  expect_true(is_clean(recipes::step_mutate(aside, noise = stats::rnorm(length(x)))))
  expect_false(is_clean(recipes::step_mutate(aside, wait = as.numeric(end - day))))
  expect_false(is_clean(recipes::step_date(all, end, keep_original_cols = FALSE)))
  tuned <- recipes::step_poly(recipes::step_rm(all, end), x, degree = tune::tune())
  grid <- data.frame(degree = 1:2)
  tuned <- tune::tune_grid(parsnip::linear_reg(), tuned, folds, grid = grid, control = saving)
  expect_true(all(audit_splitter(tuned)$workflow_leakage_free))
})

test_that("the end is found by its values, and in folds made elsewhere", {
  data$end <- data$day + 4
  timed <- fitted(y ~ ., resamples = study_folds(n_splits = 2, data = data))
  expect_equal(audit_splitter(timed)$workflow_leakage_free, c(FALSE, FALSE))
  random <- fitted(y ~ ., resamples = rsample::vfold_cv(data, 2))
  audit <- audit_splitter(random, prediction_times = day, evaluation_times = pmin(end, day + 2))
  expect_equal(audit$workflow_leakage_free, c(FALSE, FALSE))
})

test_that("a step that sorts by the end, or a model's formula that omits it, is no leak", {
  all <- recipes::recipe(y ~ ., data)
  expect_true(is_clean(recipes::step_arrange(recipes::update_role(all, end, new_role = "id"), end)))
  expect_true(is_clean(all, formula = y ~ x))
  waiting <- recipes::step_mutate(all, wait = as.numeric(end - day))
  expect_true(is_clean(waiting, formula = y ~ x))
  expect_false(is_clean(waiting, formula = y ~ wait))
})

test_that("the time to follow-up, and the end as a number, are the label's end too", {
  data$years <- as.numeric(data$end - data$day) / 365.25
  data$uncapped <- replace(data$end - data$day, data$end - data$day == 5, 900)
  data$number <- as.numeric(data$end)
  data$start <- as.numeric(data$day)
  data$constant <- 3
  folds <- purged_kfold(data, 2, prediction_times = day, evaluation_times = end)
  results <- fitted(y ~ x, resamples = folds)
  attr(results, "workflow") <- workflows::workflow(y ~ . - end, parsnip::linear_reg())
  expect_equal(
    attr(audit_splitter(results), "workflow_leaks")[[1]],
    "The label's end, `years`, `uncapped`, `number`, is among the predictors."
  )
})

test_that("an engine's random validation split is a leak", {
  trees <- parsnip::boost_tree("regression", stop_iter = 5)
  expect_false(is_clean(y ~ x, parsnip::set_engine(trees, "xgboost", validation = 0.2)))
  expect_true(is_clean(y ~ x, parsnip::set_engine(trees, "xgboost", validation = 0)))
  expect_true(is_clean(y ~ x, trees))
  expect_false(is_clean(y ~ x, parsnip::mlp("regression", "brulee")))
})

test_that("the verdict and the assertion say so, and say when there is no workflow", {
  leaking <- fitted(y ~ .)
  unsaved <- `attr<-`(results, "workflow", NULL)
  expect_snapshot({
    audit_splitter(leaking)
    audit_splitter(unsaved)
  })
  expect_equal(audit_splitter(folds)$workflow_leakage_free, c(NA, NA))
  expect_error(assert_no_leakage(leaking), "`end`", class = "purgefold_error_temporal_leakage")
  expect_identical(assert_no_leakage(results), results)
  split <- train_test_split(data, 20, prediction_times = day, evaluation_times = end)
  last <- tune::last_fit(parsnip::linear_reg(), y ~ ., split)
  expect_false(audit_splitter(last)$workflow_leakage_free)
})

test_that("each workflow of a set is judged", {
  skip_without("workflowsets")
  set <- workflowsets::workflow_set(list(a = y ~ x, b = y ~ .), list(lm = parsnip::linear_reg()))
  expect_input_error(audit_splitter(set), "no results")
  set <- workflowsets::workflow_map(set, "fit_resamples", resamples = folds)
  audit <- audit_splitter(set)
  expect_equal(audit$id, c("a_lm/Fold1", "a_lm/Fold2", "b_lm/Fold1", "b_lm/Fold2"))
  expect_equal(audit$workflow_leakage_free, c(TRUE, TRUE, FALSE, FALSE))
  expect_equal(audit$final_train_size, rep(lengths(sides(folds, "train")), 2))
  expect_true(all(audit_splitter(set, horizon = "20 days")$leaking_rows > 0))
})
