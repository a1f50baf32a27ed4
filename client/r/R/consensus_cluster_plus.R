# ConsensusClusterPlus's call and result, computed by `concord stability`.

# nolint start: object_name_linter. The names are ConsensusClusterPlus's.
ConsensusClusterPlus <- function(d = NULL, maxK = 3, reps = 10, pItem = 0.8, pFeature = 1, clusterAlg = "hc",
                                 title = "untitled_consensus_cluster", innerLinkage = "average",
                                 finalLinkage = "average", distance = "pearson", ml = NULL, tmyPal = NULL, seed = NULL,
                                 plot = NULL, writeTable = FALSE, weightsItem = NULL, weightsFeature = NULL,
                                 verbose = FALSE, corUse = "everything") {
  # nolint end
  if (!is.numeric(maxK) || !isTRUE(maxK >= 2)) refuse("maxK must be a number from 2")
  ks <- 2:maxK
  final <- linkage_named(finalLinkage, "finalLinkage")
  if (!is.null(seed)) set.seed(seed)
  seed <- as.integer(seed %||% sample.int(.Machine$integer.max, 1))
  ids <- if (inherits(d, "dist")) attr(d, "Labels") %||% seq_len(attr(d, "Size")) else colnames(d)
  if (is.null(ml)) {
    base <- base_named(clusterAlg)
    job <- job_for(d, base, distance %||% "pearson", corUse, pFeature %||% 1, weightsFeature, parent.frame())
    if (base == "hclust") job$linkage <- linkages[[linkage_named(innerLinkage, "innerLinkage")]]
    if (is_container(d)) ids <- colnames(job$x)
    dimnames(job$x) <- list(NULL, NULL)
    found <- run_stability(c(job, list(
      k = ks, runs = reps, fraction = pItem, item_odds = unname(weightsItem), final_linkage = linkages[[final]],
      seed = seed %% 2^32, nulls = 0
    )), verbose)
  } else {
    found <- lapply(ks, cut_consensus, ml, final)
  }
  results <- as_results(found, ids, final)
  with_figures(plot, title, "consensus", draw_results(results, tmyPal %||% white_to_blue()))
  if (writeTable) {
    write_results(results, title, list(
      title = title, maxK = maxK, reps = reps, pItem = pItem, pFeature = pFeature, clusterAlg = clusterAlg,
      innerLinkage = innerLinkage, finalLinkage = finalLinkage, distance = distance, corUse = corUse, seed = seed
    ))
  }
  results
}

# hclust's names, and the command's.
linkages <- c(
  ward.D = "ward.D", ward.D2 = "ward", single = "single", complete = "complete", average = "average",
  mcquitty = "weighted", median = "median.D", centroid = "centroid.D"
)

# The names of cor and dist, and the command's. The exponent of dist's "minkowski" is 2.
metrics <- c(
  pearson = "correlation", spearman = "spearman", euclidean = "euclidean", maximum = "chebyshev",
  manhattan = "cityblock", canberra = "canberra", binary = "jaccard", minkowski = "euclidean"
)

# Completes a name that may be cut short, as R's own functions do.
complete_name <- function(value, known, argument) {
  found <- if (is.character(value) && length(value) == 1) known[pmatch(value, known)] else NA
  if (is.na(found)) refuse(argument, " must be one of ", toString(known))
  found
}

linkage_named <- function(name, argument) {
  complete_name(if (identical(name, "ward")) "ward.D" else name, names(linkages), argument)
}

base_named <- function(algorithm) {
  bases <- c(hc = "hclust", pam = "pam", km = "kmeans")
  if (is.character(algorithm) && isTRUE(algorithm %in% names(bases))) return(bases[[algorithm]])
  refuse(
    "clusterAlg must be \"hc\", \"pam\" or \"km\": the runs take place outside R, and cannot call an R function. ",
    "concord_combine() finds the consensus of clusterings that you make yourself"
  )
}

# Returns the data, and the options that say how a run clusters it.
job_for <- function(d, base, distance, cor_use, feature_share, feature_odds, caller) {
  if (inherits(d, "dist")) {
    if (feature_share < 1) message("A dist has no features to draw, so all of it is used.")
    return(job_of_distances(d, base))
  }
  x <- as_table(d, transpose = !is_container(d))$numbers
  if (base == "kmeans" && !identical(distance, "euclidean")) {
    message("K-means is Euclidean, so distance is passed over.")
    distance <- "euclidean"
  }
  if (is.character(distance) && isTRUE(distance %in% names(metrics))) {
    return(job_of_features(x, base, metrics[[distance]], cor_use, feature_share, feature_odds))
  }
  job_of_distances(own_distances(x, distance, feature_share, caller), base)
}

# K-means takes an item's distances for its features.
job_of_distances <- function(d, base) {
  if (base == "kmeans") return(job_of_features(as.matrix(d), base, "euclidean", NULL, 1, NULL))
  list(x = as.matrix(d), base = base, input = "distances")
}

# Calls the user's function, once, on the items as rows.
own_distances <- function(x, distance, feature_share, caller) {
  measure <- if (is.character(distance)) get0(distance[1], caller, mode = "function") else distance
  if (!is.function(measure)) refuse("distance must be one of ", toString(names(metrics)), ", or name a function")
  if (feature_share < 1) refuse("your own distance needs pFeature = 1, as the runs take place outside R")
  stats::as.dist(measure(t(as.matrix(x))))
}

# The command is told to take every feature as it is.
job_of_features <- function(x, base, metric, cor_use, feature_share, feature_odds) {
  gaps <- base != "kmeans" && anyNA(x)
  if (gaps && metric %in% c("correlation", "spearman")) {
    uses <- c("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")
    use <- complete_name(cor_use, uses, "corUse")
    if (use %in% uses[1:2]) refuse("d has missing values, so corUse must be ", uses[5], " or ", uses[3])
    if (use %in% uses[3:4]) {
      whole <- stats::complete.cases(as.matrix(x))
      return(job_of_features(x[whole, , drop = FALSE], base, metric, cor_use, feature_share, feature_odds[whole]))
    }
  }
  list(
    x = x, transpose = TRUE, input = "observations", base = base, metric = metric, columns = paste0("1-", nrow(x)),
    normalize = "none", scale = "none", pca = "off",
    missing = if (gaps || metric == "canberra") "pairwise" else "error", # dist takes Canberra's 0/0 for missing
    feature_fraction = feature_share, feature_odds = if (feature_share < 1) unname(feature_odds)
  )
}

# Returns the matrix, the tree and the clusters for each k. The warnings of the command are about its choice of k.
run_stability <- function(arguments, verbose) {
  result <- tryCatch(
    suppressWarnings(do.call(concord_stability, arguments), classes = "concord_warning"),
    concord_input_error = function(error) refuse(in_own_words(conditionMessage(error)))
  )
  if (verbose) message(paste(result$notes, collapse = "\n"))
  found <- unname(mget(paste0("k", arguments$k), result))
  if (is.null(found[[1]]$matrix)) {
    warning("above 5,000 items there are no consensus matrices, and no plots", call. = FALSE)
  }
  found
}

in_own_words <- function(message) {
  words <- c(
    "(--)?feature-fraction" = "pFeature", "(--resample subsample, )?--fraction|^fraction" = "pItem",
    "--runs|^runs" = "reps", "(--)?item[-_]odds" = "weightsItem", "(--)?feature[-_]odds" = "weightsFeature",
    " -k" = " maxK", "^x:" = "d, transposed:",
    "^data row ([0-9]+) is" = "column \\1 of d is", "other rows" = "the others"
  )
  for (pattern in names(words)) message <- gsub(pattern, words[[pattern]], message)
  message
}

# For a consensus matrix that the user has brought.
cut_consensus <- function(k, matrices, linkage) {
  if (length(matrices) < k || !is.matrix(matrices[[k]])) refuse("ml[[", k, "]] must be a consensus matrix")
  tree <- stats::hclust(stats::as.dist(1 - matrices[[k]]), linkage)
  list(matrix = matrices[[k]], tree = tree, cluster = stats::cutree(tree, k))
}

# Element 1 has the items' colours at each k, and element k that k's consensus. Classes count in order of appearance.
as_results <- function(found, ids, linkage) {
  classes <- lapply(found, function(one) match(one$cluster, unique(stats::na.omit(one$cluster))))
  colours <- tracked_colours(classes)
  c(list(colours), lapply(seq_along(found), function(i) {
    tree <- found[[i]]$tree
    if (!is.null(tree)) tree[c("method", "call", "dist.method")] <- list(linkage, NULL, NULL)
    list(
      consensusMatrix = found[[i]]$matrix, consensusTree = tree, consensusClass = stats::setNames(classes[[i]], ids),
      ml = found[[i]]$matrix,
      clrs = list(colours[i, ], as.double(length(unique(c(colours[1:i, ])))), unique(colours[i, ]))
    )
  }))
}

# A page each for the key, the matrices, the CDFs, their areas and the clusters at each k.
draw_results <- function(results, shades) {
  by_k <- results[-1]
  if (is.null(by_k[[1]]$consensusMatrix)) return()
  ks <- seq_along(by_k) + 1
  draw_shades(shades)
  for (one in by_k) draw_consensus(one$consensusMatrix, one$consensusTree, one$consensusClass, one$clrs[[1]], shades)
  cdfs <- lapply(by_k, function(one) consensus_cdf(one$consensusMatrix))
  draw_cdfs(ks, cdfs)
  areas <- vapply(cdfs, function(cdf) mean(cdf[-1]), 0)
  gains <- c(areas[1], diff(areas) / areas[-length(areas)])
  draw_by_k(ks, gains, "Relative gain in the area under the CDF", main = "Delta area")
  draw_tracking(ks, results[[1]], by_k[[length(by_k)]]$consensusTree$order)
}

consensus_cdf <- function(consensus) {
  count <- function(shares) tabulate(shares * 100 + (2 - 1e-6), 101) # tabulate rounds down
  pairs <- count(consensus) - count(diag(consensus))
  cumsum(pairs) / sum(pairs)
}

write_results <- function(results, title, arguments) {
  values <- vapply(arguments, function(value) if (is.atomic(value)) toString(value) else "function", "")
  log <- data.frame(argument = names(arguments), value = values)
  utils::write.csv(log, table_path(title, "log"), row.names = FALSE)
  for (k in seq_along(results)[-1]) {
    utils::write.csv(results[[k]]$consensusMatrix, table_path(title, paste0("k=", k, ".consensusMatrix")))
    classes <- table_path(title, paste0("k=", k, ".consensusClass"))
    utils::write.table(results[[k]]$consensusClass, classes, sep = ",", col.names = FALSE, qmethod = "double")
  }
}
