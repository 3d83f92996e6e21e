library(testthat)
library(purgefold)

test_check("purgefold")
