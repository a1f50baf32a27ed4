source("helpers.R", local = TRUE)
quick <- function(...) suppressMessages(ConsensusClusterPlus(..., plot = "none"))

d <- made_up(30)
truth <- groups_of(d)
for (results in list(quick(d, reps = 30), quick(dist(t(d)), reps = 30, clusterAlg = "pam"))) {
  expect_identical(results[[3]]$consensusClass, truth)
  expect_identical(results[[3]]$consensusMatrix, unname(outer(truth, truth, "==") + 0))
  expect_identical(cutree(results[[3]]$consensusTree, 3), unname(truth))
}
expect_identical(quick(d, reps = 30, clusterAlg = "km")[[3]]$consensusClass, truth)
expect_identical(quick(dist(t(d)), reps = 30, clusterAlg = "km")[[3]]$consensusClass, truth)
if (needs("Biobase")) expect_identical(quick(Biobase::ExpressionSet(d), seed = 1), quick(d, seed = 1))

# With every item drawn, and always the same features, the consensus is the cut of R's own tree.
noise <- matrix(rnorm(20 * 40), 20)
same_tree <- function(values, between, linkage = "average", ...) {
  results <- quick(
    rbind(matrix(rnorm(length(values)), nrow(values)), values), maxK = 6, reps = 2, pItem = 1, pFeature = 0.5,
    weightsFeature = rep(0:1, each = nrow(values)), innerLinkage = linkage, ...
  )
  wanted <- cutree(hclust(as.dist(between), linkage), 6)
  expect_identical(results[[6]]$consensusClass, wanted, info = toString(c(linkage, ...)))
}
linkages <- c("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")
for (linkage in linkages) same_tree(noise, 1 - cor(noise), linkage)
gapped <- replace(noise, sample(length(noise), 60), NA)
for (values in list(noise, gapped)) {
  for (metric in c("euclidean", "maximum", "manhattan", "minkowski")) {
    same_tree(values, dist(t(values), metric), distance = metric)
  }
  same_tree(pmax(values, 0), dist(t(pmax(values, 0)), "canberra"), distance = "canberra")
  for (metric in c("pearson", "spearman")) {
    same_tree(values, 1 - cor(values, method = metric, use = "pairwise"), distance = metric, corUse = "pairwise")
  }
}
one_gap <- replace(noise, 1, NA)
expect_identical(quick(one_gap, corUse = "complete.obs", seed = 1), quick(noise[-1, ], seed = 1))

# The final tree is R's own of the consensus. So many runs leave few ties.
for (linkage in c("ward.D", "ward.D2", "complete", "centroid")) {
  four <- quick(noise, maxK = 4, reps = 1000, pFeature = 0.5, finalLinkage = linkage, seed = 2)[[4]]
  wanted <- hclust(as.dist(1 - four$consensusMatrix), linkage)
  expect_equal(four$consensusTree$height, cummax(wanted$height), tolerance = 1e-5, info = linkage)
  expect_identical(four$consensusClass, cutree(wanted, 4), info = linkage)
  expect_identical(cutree(four$consensusTree, 4), four$consensusClass, info = linkage)
}

# Seeds are R's: a fraction is dropped, and set.seed serves too.
expect_identical(quick(noise, seed = 1262118388.71279), quick(noise, seed = 1262118388))
expect_false(identical(quick(noise, seed = -1), quick(noise, seed = 1)))
expect_identical(with(set.seed(3), quick(noise)), with(set.seed(3), quick(noise)))

# A share is exactly the fraction that it stands for, so that PAC counts 1 run in 10 as 0.1.
shares <- quick(noise, reps = 10, pItem = 1, pFeature = 0.8)[[3]]$consensusMatrix
expect_true(all(shares %in% (0:10 / 10)) && any(shares == 0.1))

city <- function(items) dist(items, "manhattan")
colnames(noise) <- paste0("s", 1:40)
wanted <- quick(dist(t(noise), "manhattan"), seed = 1)
expect_identical(ConsensusClusterPlus(noise, distance = "city", seed = 1, plot = "none"), wanted)
again <- quick(ml = lapply(wanted, function(one) if (is.list(one)) one$ml), finalLinkage = "complete")
expect_identical(again[[3]]$consensusClass, cutree(hclust(as.dist(1 - wanted[[3]]$ml), "complete"), 3))

title <- file.path(tempdir(), "100% a $title")
results <- ConsensusClusterPlus(d, maxK = 5, reps = 30, title = title, plot = "png", writeTable = TRUE, seed = 1)
icl <- calcICL(results, title = title, plot = "pdf", writeTable = TRUE)
tables <- c(outer(paste0("k=", 2:5), c("consensusClass", "consensusMatrix"), paste, sep = "."), "log")
tables <- paste0(basename(title), ".", c(tables, "summary.cluster.consensus", "summary.item.consensus"), ".csv")
expect_identical(sort(list.files(title)), sort(c(sprintf("consensus%03d.png", 1:8), "icl.pdf", tables)))
expect_identical(dim(results[[1]]), c(4L, 30L))
expect_identical(lengths(lapply(results[-1], function(one) one$clrs[[3]])), 2:5)

five <- results[[5]]
members <- which(five$consensusClass == 1)
expect_equal(icl$clusterConsensus[[10, 3]], mean(as.dist(five$consensusMatrix[members, members])))
for (item in 1:2) {
  found <- icl$itemConsensus
  found <- found$itemConsensus[found$k == 5 & found$cluster == 1 & found$item == colnames(d)[item]]
  expect_equal(found, mean(five$consensusMatrix[item, setdiff(members, item)]))
}

expect_error(quick(d, clusterAlg = "diana"), "cannot call an R function")
expect_error(quick(d, distance = "far"), "distance must be one of")
expect_error(quick(d, distance = city, pFeature = 0.5), "needs pFeature = 1")
expect_error(quick(d, innerLinkage = "m"), "innerLinkage must be one of")
expect_error(quick(gapped), "corUse must be")
expect_error(quick(d, maxK = 29), "lower maxK or raise pItem")
expect_error(quick(d, weightsItem = 1:3), "3 items in weightsItem and 30 in the data")
expect_error(quick(d, weightsItem = -truth), "weightsItem is negative")
expect_error(quick(cbind(d, 1)), "column 31 of d is constant")
expect_error(calcICL(list()), "must be a result")
