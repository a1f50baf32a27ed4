# From the repository's root: Rscript examples/r/plants.R
source("examples/r/concord.R")

d <- t(read.csv("examples/plants.csv", row.names = 1))

# Was: results <- ConsensusClusterPlus(d, maxK = 5, reps = 100, clusterAlg = "hc", distance = "euclidean", seed = 1)
results <- ConcordClusterPlus(d, maxK = 5, reps = 100, clusterAlg = "hc", distance = "euclidean", seed = 1)

for (k in 2:5) {
  consensus <- as.dist(results[[k]]$consensusMatrix)
  cat("k", k, "PAC", round(mean(consensus > 0.1 & consensus <= 0.9), 3), "sizes", table(results[[k]]$consensusClass), "\n")
}
