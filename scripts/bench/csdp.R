# Times CSDP on the paper's relaxation.
#
#     Rscript scripts/bench/csdp.R POOL.csv SIZE...
#
# prints the version, then the seconds and the bound for each size.
library(Rcsdp)

# The members' errors, from a file whose first column is the target.
read_errors <- function(path) {
  table <- as.matrix(read.csv(path))
  table[, -1] - table[, 1]
}

# A function from a size to the relaxation's lower bound on the mean squared error.
relaxation_solver <- function(errors) {
  members <- nrow(errors)
  order <- members + 1
  cost <- rbind(c(sum(errors), colSums(errors)), cbind(rowSums(errors), errors))
  unit <- mean(diag(errors))
  diagonal <- lapply(seq_len(order), function(i) simple_triplet_sym_matrix(i, i, 1, order))
  count <- simple_triplet_sym_matrix(2:order, rep(1, members), rep(0.5, members), order)
  constraints <- lapply(c(diagonal, list(count)), list)
  function(size) {
    # Rcsdp passes its options through a file in the working directory.
    previous <- setwd(tempdir())
    on.exit(setwd(previous))
    # By default CSDP perturbs the objective, which shows in the fifth digit at the smallest sizes.
    solution <- csdp(
      list(-cost / unit), constraints, c(rep(1, order), 2 * size - members),
      list(type = "s", size = order), csdp.control(printlevel = 0, perturbobj = 0)
    )
    -solution$dobj * unit / (4 * size^2)
  }
}

if (sys.nframe() == 0) {
  arguments <- commandArgs(trailingOnly = TRUE)
  errors <- read_errors(arguments[1])
  bound_at <- relaxation_solver(crossprod(errors) / nrow(errors))
  blas <- extSoftVersion()["BLAS"]
  cat(sprintf("Rcsdp %s on %s/%s\n", packageVersion("Rcsdp"), basename(dirname(blas)), basename(blas)))
  for (size in as.integer(arguments[-1])) {
    seconds <- system.time(bound <- bound_at(size), gcFirst = FALSE)["elapsed"]
    cat(sprintf("%.3f %.12g\n", seconds, bound))
  }
}
