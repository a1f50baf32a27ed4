# Writes made-up read counts of tumours for docs/guides/tumour-subtypes.md, in the working directory:
# tumours.csv and new_tumours.csv (genes x samples), and samples.csv, which describes the first in another order.
set.seed(1)
genes <- sprintf("GENE%04d", 1:2000)
usual <- exp(rnorm(length(genes), 4, 1.5))

# Subtype 1 has six times as much of genes 1 to 40, subtype 2 of genes 101 to 140, and subtype 3 of genes 201 to 240.
# Samples also differ in how deeply they were sequenced.
make_counts <- function(subtypes, prefix) {
  counts <- vapply(subtypes, function(subtype) {
    raised <- seq_along(genes) %in% (100 * (subtype - 1) + 1:40)
    rnbinom(length(genes), mu = usual * ifelse(raised, 6, 1) * runif(1, 0.5, 2), size = 5)
  }, usual)
  colnames(counts) <- sprintf("%s%03d", prefix, seq_along(subtypes))
  data.frame(gene = genes, counts)
}

subtypes <- sample(rep(1:3, c(55, 40, 25)))
tumours <- make_counts(subtypes, "T")
samples <- data.frame(
  sample = names(tumours)[-1],
  hospital = sample(c("north", "south"), length(subtypes), replace = TRUE),
  relapse = ifelse(runif(length(subtypes)) < c(0.1, 0.2, 0.8)[subtypes], "yes", "no")
)
write.csv(tumours, "tumours.csv", row.names = FALSE)
write.csv(samples[sample(nrow(samples)), ], "samples.csv", row.names = FALSE)
write.csv(make_counts(c(1, 3, 3, 2), "N"), "new_tumours.csv", row.names = FALSE)
