fuzz_calls_features <- function() {
  list(
    audit_features = list(
      data = study_data(30),
      make = function(data) cbind(data, place = seq_len(nrow(data))),
      prediction_times = "day",
      runs = 15
    )
  )
}
