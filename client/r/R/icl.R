# Item and cluster consensus (Monti et al. 2003), from a result of either package's ConsensusClusterPlus().

# nolint start: object_name_linter. The names are ConsensusClusterPlus's.
calcICL <- function(res, title = "untitled_consensus_cluster", plot = NULL, writeTable = FALSE) {
  # nolint end
  if (!is.list(res) || length(res) < 2 || !is.list(res[[2]]) || !is.matrix(res[[2]]$consensusMatrix)) {
    refuse("res must be a result of ConsensusClusterPlus() that has consensus matrices")
  }
  ks <- seq_along(res)[-1]
  means <- lapply(res[ks], function(one) mean_consensus(one$consensusMatrix, one$consensusClass))
  listed <- rev(res[[2]]$consensusTree$order)
  items <- names(res[[2]]$consensusClass) %||% as.character(seq_along(listed))
  by_cluster <- do.call(rbind, Map(function(k, one) {
    cbind(k = k, cluster = seq_along(one$clusters), clusterConsensus = one$clusters)
  }, ks, means))
  by_item <- data.frame(
    k = rep(by_cluster[, "k"], each = length(listed)),
    cluster = rep(by_cluster[, "cluster"], each = length(listed)),
    item = items[listed],
    itemConsensus = unlist(lapply(means, function(one) one$items[listed, ]), use.names = FALSE)
  )
  with_figures(plot, title, "icl", draw_icl(res[ks], means, rev(listed)))
  if (writeTable) {
    utils::write.csv(by_cluster, table_path(title, "summary.cluster.consensus"), row.names = FALSE)
    utils::write.csv(by_item, table_path(title, "summary.item.consensus"), row.names = FALSE)
  }
  list(clusterConsensus = by_cluster, itemConsensus = by_item)
}

# Each item's mean consensus with the other members of each cluster, and each cluster's mean over its pairs.
# Where there is no other member, it is NaN.
mean_consensus <- function(consensus, classes) {
  member <- outer(unname(classes), sort(unique(classes)), "==")
  totals <- unname(t(rowsum(consensus, classes)) - member * diag(consensus))
  sizes <- colSums(member)
  list(
    items = totals / (rep(sizes, each = length(classes)) - member),
    clusters = colSums(totals * member) / (sizes * (sizes - 1))
  )
}

# Three values of k to a page, and then a page for the clusters.
draw_icl <- function(results, means, order) {
  before <- graphics::par(mfrow = c(3, 1), mar = c(3, 4, 3, 1))
  on.exit(graphics::par(before))
  colours <- lapply(results, function(one) one$clrs[[1]][match(sort(unique(one$consensusClass)), one$consensusClass)])
  for (i in seq_along(results)) {
    shown <- thinned(order)
    bars <- t(means[[i]]$items[shown, ])
    bars[is.na(bars)] <- 0
    top <- max(1, colSums(bars))
    places <- graphics::barplot(
      bars, col = colours[[i]], border = NA, space = 0, ylim = c(0, 1.1 * top), las = 1,
      ylab = "Item consensus", main = paste("k =", i + 1)
    )
    graphics::points(places, rep(1.05 * top, length(places)), pch = 15, col = results[[i]]$clrs[[1]][shown])
  }
  graphics::par(mfrow = c(1, 1), mar = c(5, 4, 3, 1))
  heights <- lapply(means, `[[`, "clusters")
  first <- sequence(lengths(heights)) == 1
  places <- graphics::barplot(
    unlist(heights), col = unlist(colours), space = as.double(first), ylim = 0:1, las = 1,
    xlab = "k", ylab = "Mean consensus of the members", main = "Cluster consensus"
  )
  graphics::axis(1, tapply(places, cumsum(first), mean), seq_along(results) + 1, tick = FALSE)
}
