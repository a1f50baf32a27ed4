# Compares the R package with ConsensusClusterPlus itself, on the leukaemias of that package's vignette.
# usage: Rscript compare_ccp.R [RUNS] [all]
# It needs the packages concord, ConsensusClusterPlus and ALL. With "all" it also tries other arguments.
arguments <- commandArgs(trailingOnly = TRUE)
runs <- as.integer(c(arguments, 1000)[1])
suppressMessages(data("ALL", package = "ALL"))
d <- Biobase::exprs(ALL)
d <- d[order(apply(d, 1, mad), decreasing = TRUE)[1:5000], ]
d <- d - apply(d, 1, median)

# The names, types and sizes of a value's parts. Only the other package's trees record a call.
shape <- function(x) {
  if (inherits(x, "hclust")) x$call <- NA
  if (is.list(x)) return(list(class(x), dim(x), lapply(unclass(x), shape)))
  list(typeof(x), dim(x), length(x), dimnames(x), names(x))
}

run <- function(package, ...) {
  title <- file.path(tempfile(), "run")
  dir.create(title, recursive = TRUE)
  before <- setwd(dirname(title)) # the other package's writeTable needs a bare name for the title
  on.exit(setwd(before))
  results <- suppressMessages(getExportedValue(package, "ConsensusClusterPlus")(
    maxK = 6, title = "run", seed = 1262118388.71279, plot = "png", writeTable = TRUE, ...
  ))
  icl <- getExportedValue(package, "calcICL")(results, title = "run", plot = "png", writeTable = TRUE)
  list(results = results, icl = icl, files = list.files(title))
}

# Returns the least correlation of the consensus matrices.
compare <- function(name, ...) {
  ours <- run("concord", ...)
  theirs <- run("ConsensusClusterPlus", ...)
  pairs <- function(found, k) as.dist(found$results[[k]]$consensusMatrix)
  correlations <- vapply(2:6, function(k) cor(pairs(ours, k), pairs(theirs, k)), 0)
  cat(sprintf("%-28s correlation for k = 2 to 6: %s\n", name, paste(sprintf("%.4f", correlations), collapse = " ")))
  stopifnot(
    identical(shape(ours), shape(theirs)), identical(ours$files, theirs$files),
    all.equal(concord::calcICL(theirs$results, plot = "none"), theirs$icl)
  )
  invisible(min(correlations))
}

stopifnot(compare("the vignette", d = d, reps = runs, pItem = 0.8, clusterAlg = "hc", distance = "pearson") > 0.99)

if ("all" %in% arguments) {
  set.seed(1)
  few <- d[1:300, ]
  gapped <- replace(few, sample(length(few), length(few) / 20), NA)
  compare("ward.D", d = few, reps = runs, innerLinkage = "ward.D", finalLinkage = "ward.D")
  compare("ward.D2, euclidean", d = few, reps = runs, innerLinkage = "ward.D2", distance = "euclidean")
  compare("centroid", d = few, reps = runs, innerLinkage = "centroid")
  compare("spearman, complete", d = few, reps = runs, distance = "spearman", innerLinkage = "complete")
  compare("gaps", d = gapped, reps = runs, corUse = "pairwise.complete.obs")
  compare("weightsItem", d = few, reps = runs, weightsItem = runif(128, 0.2, 1))
  compare("weightsFeature", d = few, reps = runs, pFeature = 0.5, weightsFeature = (1:300)^2)
  compare("a dist", d = dist(t(few), "manhattan"), reps = runs, innerLinkage = "mcquitty")
  compare("pam", d = few, reps = runs, clusterAlg = "pam")
  compare("km", d = few, reps = runs, clusterAlg = "km", distance = "euclidean")
}
