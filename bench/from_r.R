# Times jobs from R against the bare command, which reads the same table from a binary file that is already there.
# usage: Rscript from_r.R [REPEATS] [PATTERN]   (with the package concord installed)
# From R, the time includes getting the clusters. "Every part" also parses all the rest of the result.
library(concord)
arguments <- commandArgs(trailingOnly = TRUE)
repeats <- as.integer(c(arguments, 5)[1])
pattern <- c(arguments[-1], "")[1]
set.seed(1)

# Items x features, in five groups.
blobs <- function(items, features, spread) {
  x <- matrix(rnorm(5 * features, sd = spread), 5)[rep_len(1:5, items), ] + rnorm(items * features)
  dimnames(x) <- list(paste0("item", seq_len(items)), paste0("feature", seq_len(features)))
  x
}

# Genes x cells, with about 8% of the counts above 0.
counts <- function(cells, genes) {
  rates <- matrix(rgamma(5 * genes, 0.3), genes) / 3
  x <- do.call(cbind, lapply(1:5, function(type) {
    Matrix::Matrix(matrix(rpois(genes * cells / 5, rates[, type]), genes), sparse = TRUE)
  }))
  dimnames(x) <- list(paste0("gene", seq_len(genes)), paste0("cell", seq_len(cells)))
  x
}

# Wall time, and the processor time of R and of the command.
seconds <- function(work) {
  taken <- system.time(work)
  c(taken[["elapsed"]], sum(taken[1:2]), sum(taken[4:5]))
}

parse_all <- function(result) if (is.environment(result)) eapply(result, parse_all)

# `words` are the command's arguments, in which DATA and OUT stand for the input and a new name.
race <- function(name, x, transpose, from_r, words) {
  if (!grepl(pattern, name)) return(invisible())
  file <- concord:::write_blocks(concord:::as_table(x, transpose), tempfile())
  on.exit(unlink(file))
  times <- replicate(repeats, {
    out <- tempfile()
    line <- shQuote(c(DATA = file, OUT = out, setNames(nm = words))[words])
    bare <- seconds(stopifnot(system2(concord:::find_command(), line, FALSE, FALSE) == 0))
    unlink(out, recursive = TRUE)
    ours <- seconds(list(result <- suppressWarnings(from_r(x)), result$cluster))
    c(bare, ours, seconds(parse_all(result))[1])
  })
  best <- apply(times, 1, min)
  cat(sprintf(
    "%-46s bare %6.3f s, from R %6.3f s: %+4.0f%%; processor %.2f s in R, %.2f s bare; every part %+.2f s\n",
    name, best[1], best[4], 100 * (best[4] / best[1] - 1), best[5], best[3], best[7]
  ))
}

whole <- c("cluster", "DATA", "--out", "OUT")
by_column <- function(x) concord_cluster(x, transpose = TRUE)
race("cluster, 200 x 2,000", t(blobs(200, 2000, 0.3)), TRUE, by_column, whole)
race("cluster, wide: 1,000 x 20,000", t(blobs(1000, 20000, 0.2)), TRUE, by_column, whole)
race("cluster, embeddings: 50,000 x 384", blobs(50000, 384, 0.5), FALSE, concord_cluster, whole)
race("cluster, sparse: 20,000 x 5,000", counts(20000, 5000), TRUE, by_column, whole)
race("cluster, data frame: 200,000 x 10", as.data.frame(blobs(2e5, 10, 3)), FALSE, concord_cluster, whole)
race(
  "cluster, labels only: 1,000,000 x 16", unname(blobs(1e6, 16, 3)), FALSE,
  function(x) concord_cluster(x, details = FALSE), c("cluster", "DATA", "-o", "OUT")
)
race("stability, 2,000 x 50", blobs(2000, 50, 1), FALSE, concord_stability, c("stability", whole[-1]))
for (items in c(400, 1500)) {
  race(
    paste0("ConsensusClusterPlus, no plots: ", items, " x 2,000"), unname(t(blobs(items, 2000, 0.1))), TRUE,
    function(x) ConsensusClusterPlus(x, maxK = 6, reps = 4e5 %/% items, seed = 1, plot = "none"),
    c(
      "stability", whole[-1], "-k2:6", paste0("--runs=", 4e5 %/% items), "--base=hclust", "--metric=correlation",
      "--nulls=0", "--seed=1", "--normalize=none", "--scale=none", "--pca=off", "--columns=1-2000"
    )
  )
}
