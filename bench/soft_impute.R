# Times softImpute for completion.py: prints the seconds and the objective of the quickest of
# several settings that reaches the goal. It is told a sufficient rank, which Sonde must find.
# Usage: Rscript soft_impute.R C GOAL RANK < problem
suppressMessages(library(softImpute))
arguments <- as.numeric(commandArgs(TRUE))
penalty <- arguments[1]
goal <- arguments[2]
rank <- arguments[3]
numbers <- scan(file("stdin"), quiet = TRUE)
entries <- matrix(numbers[-(1:2)], ncol = 3, byrow = TRUE)
cells <- entries[, 1:2] + 1
dense <- matrix(NA_real_, numbers[1], numbers[2])
dense[cells] <- entries[, 3]
lambda <- 1 / (2 * penalty)
top <- lambda0(dense)

objective <- function(fit) {
  sum(fit$d) + penalty * sum(((fit$u %*% (fit$d * t(fit$v)))[cells] - entries[, 3])^2)
}

# Down a path of penalties, each fit warm-started from the last. A dense matrix is several times
# quicker here than the package's sparse class.
solve_path <- function(path, thresh) {
  set.seed(1)
  fit <- NULL
  for (step in path) {
    fit <- softImpute(dense, rank.max = rank, lambda = step, type = "als", thresh = thresh,
                      maxit = 5000, warm.start = fit, final.svd = FALSE)
  }
  fit
}

best <- c(Inf, NA)
for (stages in c(3, 6)) {
  for (first in top / c(16, 64)) {
    path <- exp(seq(log(first), log(lambda), length.out = stages))
    for (thresh in 10^seq(-6, -10, by = -0.5)) {
      seconds <- system.time(fit <- solve_path(path, thresh))[["user.self"]]
      if (seconds >= best[1]) break
      if (objective(fit) <= goal) {
        best <- c(seconds, objective(fit))
        break
      }
    }
  }
}
cat(best, "\n")
