set.seed(1)

# Three plain groups of samples, as genes x samples. Gene g is high in group g.
made_up <- function(samples = 60, genes = 12) {
  group <- rep_len(1:3, samples)
  values <- matrix(rnorm(genes * samples), genes) + 12 * diag(genes)[, group]
  dimnames(values) <- list(paste0("gene", seq_len(genes)), paste0("s", seq_len(samples)))
  values
}

groups_of <- function(values) setNames(rep_len(1:3, ncol(values)), colnames(values))

# Numbers the clusters in order of appearance.
in_order <- function(clusters) setNames(match(clusters, unique(clusters)), names(clusters))

needs <- function(package) {
  if (requireNamespace(package, quietly = TRUE)) return(TRUE)
  if (nzchar(Sys.getenv("CI"))) stop(package, " is not installed")
  FALSE
}
