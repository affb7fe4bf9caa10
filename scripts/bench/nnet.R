# Bags R's nnet on the samples in the given folder. Prints its version, and then for each setting the
# processor seconds spent fitting, the bag's test error and the members' median objective.
library(nnet)
read <- function(name) as.matrix(read.table(file.path(commandArgs(TRUE)[1], name)))
processor_time <- function() sum(proc.time()[c("user.self", "sys.self")])
train <- read("train")
test <- read("test")
counts <- read("counts")
settings <- read("settings")

varying <- 1 + which(apply(train[, -1], 2, sd) > 0)
x <- scale(train[, varying])
test_x <- scale(test[, varying], attr(x, "scaled:center"), attr(x, "scaled:scale"))
samples <- lapply(seq_len(nrow(counts)), function(member) rep(seq_len(nrow(x)), counts[member, ]))

cat("nnet", format(packageVersion("nnet")), "\n")
set.seed(1)
for (setting in split(settings, row(settings))) {
  classes <- setting[1]
  standardise <- classes == 0 && setting[4] == 1
  centre <- if (standardise) mean(train[, 1]) else 0
  spread <- if (standardise) sd(train[, 1]) else 1
  y <- if (classes > 0) diag(classes)[train[, 1] + 1, ] else cbind((train[, 1] - centre) / spread)
  fit <- function(rows) {
    nnet(x[rows, ], y[rows, , drop = FALSE],
      size = setting[2], decay = setting[3], maxit = 1000, trace = FALSE,
      linout = classes == 0, softmax = classes > 0
    )
  }
  start <- processor_time()
  members <- lapply(samples, fit)
  seconds <- processor_time() - start

  outputs <- Reduce(`+`, lapply(members, predict, test_x)) / length(members)
  errors <- if (classes > 0) max.col(outputs, "first") - 1 != test[, 1] else (outputs * spread + centre - test[, 1])^2
  cat(seconds, mean(errors), median(sapply(members, `[[`, "value")), "\n")
}
