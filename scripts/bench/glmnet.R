# Times cv.glmnet, with its defaults, on a pool whose first column is the target.
# Prints the median seconds, the members kept, the training MSE and glmnet's version.
suppressPackageStartupMessages(library(glmnet))
data <- as.matrix(read.csv(commandArgs(trailingOnly = TRUE)[1]))
x <- data[, -1]
y <- data[, 1]

seconds <- numeric(3)
for (run in seq_along(seconds)) {
  set.seed(1)
  seconds[run] <- system.time(fit <- suppressWarnings(cv.glmnet(x, y)))[["elapsed"]]
}
error <- mean((predict(fit, x, s = "lambda.min") - y)^2)
cat(median(seconds), fit$nzero[fit$index["min", ]], error, format(packageVersion("glmnet")), "\n")
