# From the repository's root: Rscript examples/r/plants.R
source("examples/r/concord.R")

d <- t(read.csv("examples/plants.csv", row.names = 1))

# A script written for ConsensusClusterPlus changes only the function's name.
results <- ConcordClusterPlus(d, maxK = 5, reps = 100, clusterAlg = "hc", distance = "euclidean", seed = 1)

for (k in 2:5) {
  consensus <- as.dist(results[[k]]$consensusMatrix)
  pac <- mean(consensus > 0.1 & consensus <= 0.9)
  cat("k", k, "PAC", round(pac, 3), "sizes", table(results[[k]]$consensusClass), "\n")
}
