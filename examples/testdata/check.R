source("examples/r/concord.R")
set.seed(1)

refusal <- function(call) conditionMessage(tryCatch(call, error = identity))

# Above 500 items the matrices come in another format.
for (n in c(30, 510)) {
  truth <- setNames(rep_len(1:3, n), paste("it's item", seq_len(n)))
  d <- matrix(rnorm(6 * n), 6, dimnames = list(NULL, names(truth))) + 30 * diag(6)[, truth]
  for (result in list(
    ConcordClusterPlus(d, reps = 30), ConcordClusterPlus(d, reps = 30, clusterAlg = "km", seed = 1e5),
    ConcordClusterPlus(dist(t(d)), reps = 30, clusterAlg = "pam", title = file.path(tempdir(), "a $title"))
  )) {
    three <- result[[3]]
    stopifnot(
      identical(three$consensusClass, truth), identical(cutree(three$consensusTree, 3), truth),
      all(three$consensusMatrix == outer(truth, truth, "==")),
      identical(order.dendrogram(as.dendrogram(three$consensusTree)), three$consensusTree$order)
    )
  }
}
stopifnot(
  file.exists(file.path(tempdir(), "a $title", "report.html")),
  grepl("distance must be one of", refusal(ConcordClusterPlus(d, distance = "far"))),
  grepl("infinite", refusal(ConcordClusterPlus(d / 0)))
)
