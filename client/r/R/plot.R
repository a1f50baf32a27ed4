# The figures of a result.

plot.concord_result <- function(x, type = NULL, k = x$k, ...) {
  tried <- x$summary[["by_k"]][["k"]]
  if (!is.null(tried) && missing(k)) k <- max(k, tried[1])
  shown <- if (is.null(tried)) x else x[[paste0("k", k)]]
  offered <- names(which(c(
    consensus = "matrix" %in% names(shown), map = "map" %in% names(x),
    pac = !is.null(tried), cdf = !is.null(tried), delta = !is.null(tried),
    tracking = any(grepl("^k[0-9]+$|^levels$", names(x))), confidence = TRUE
  )))
  type <- type %||% offered[1]
  if (!isTRUE(type %in% offered)) refuse("the figures of this result, for that k, are: ", toString(offered))
  by_k <- x$summary[["by_k"]]
  switch(type,
    consensus = draw_consensus(shown$matrix, shown$tree, shown$cluster, cluster_colours(shown$cluster), ...),
    map = draw_map(x$map, x$cluster, ...),
    pac = draw_by_k(tried, by_k$pac, "Share of ambiguous pairs (PAC)", ...),
    cdf = draw_cdfs(tried, by_k$cdf, ...),
    delta = draw_by_k(tried, by_k$delta, "Relative gain in the area under the CDF", ...),
    tracking = draw_levels(if (is.null(tried)) x$levels[-1] else lapply(mget(paste0("k", tried), x), `[[`, "cluster")),
    confidence = draw_confidence(x$confidence, x$cluster, ...)
  )
  invisible(x)
}

# ColorBrewer's paired colours, and then as many more as are needed.
palette_of <- function(count) {
  c(unname(grDevices::palette.colors(12, "Paired")), grDevices::hcl.colors(max(0, count - 12), "Dark 3"))
}

# Each item's colour. An item without a cluster is grey.
cluster_colours <- function(clusters) {
  present <- sort(unique(clusters))
  colours <- palette_of(length(present))[match(clusters, present)]
  replace(colours, is.na(colours), "#BBBBBB")
}

# Colours for a list of clusterings, as levels x items. A cluster hands its colour to the
# cluster of the next level that shares most items with it, the largest overlaps first.
tracked_colours <- function(levels) {
  codes <- matrix(NA_integer_, length(levels), length(levels[[1]]))
  for (i in seq_along(levels)) {
    clusters <- factor(levels[[i]])
    own <- rep(NA_integer_, nlevels(clusters))
    overlap <- if (i > 1) table(codes[i - 1, ], clusters) else 0
    while (any(overlap > 0)) {
      best <- arrayInd(which.max(overlap), dim(overlap))
      own[best[2]] <- as.integer(rownames(overlap)[best[1]])
      overlap[best[1], ] <- 0
      overlap[, best[2]] <- 0
    }
    own[is.na(own)] <- max(0L, codes, na.rm = TRUE) + seq_len(sum(is.na(own)))
    codes[i, ] <- own[as.integer(clusters)]
  }
  matrix(palette_of(max(codes, na.rm = TRUE))[codes], nrow(codes))
}

# Calls a function of graphics with its usual arguments, which the caller's replace.
draw_with <- function(draw, usual, ...) do.call(draw, utils::modifyList(usual, list(...)))

draw_legend <- function(where, clusters, colours, ...) {
  firsts <- match(sort(unique(clusters)), clusters)
  graphics::legend(where, legend = clusters[firsts], fill = colours[firsts], bty = "n", ...)
}

# At most so many items, evenly spaced along an order: a page has no more pixels.
thinned <- function(order, most = 600) order[unique(round(seq(1, length(order), length.out = most)))]

white_to_blue <- function() grDevices::colorRampPalette(c("white", "blue"))(11)

draw_consensus <- function(consensus, tree, clusters, colours, shades = white_to_blue(), main = NULL) {
  shown <- thinned(tree$order %||% order(clusters))
  shade <- pmin(length(shades), 1 + floor(consensus[shown, shown] * length(shades)))
  before <- graphics::par(mar = c(1, 1, 3, 1))
  on.exit(graphics::par(before))
  graphics::plot.new()
  graphics::plot.window(c(0, 1.15), c(0, if (is.null(tree)) 1.05 else 1.25))
  graphics::title(main %||% paste("Consensus for k =", length(table(clusters))))
  graphics::rasterImage(matrix(shades[shade], length(shown)), 0, 0, 1, 1, interpolate = FALSE)
  graphics::rect(0, 0, 1, 1)
  graphics::rasterImage(t(colours[shown]), 0, 1.01, 1, 1.05, interpolate = FALSE)
  if (!is.null(tree)) draw_dendrogram(tree, 1.06, 1.25)
  draw_legend("right", clusters, colours)
}

# Across 0 to 1, and between two heights. plot.hclust would take the whole page.
draw_dendrogram <- function(tree, bottom, top) {
  n <- length(tree$order)
  nodes <- ifelse(tree$merge < 0, -tree$merge, n + tree$merge)
  x <- c((order(tree$order) - 0.5) / n, numeric(n - 1))
  for (i in seq_len(n - 1)) x[n + i] <- (x[nodes[i, 1]] + x[nodes[i, 2]]) / 2
  y <- bottom + (top - bottom) * c(numeric(n), tree$height) / max(tree$height, 1e-9)
  joins <- y[-seq_len(n)]
  graphics::segments(x[nodes], y[nodes], x[nodes], joins)
  graphics::segments(x[nodes[, 1]], joins, x[nodes[, 2]], joins)
}

draw_shades <- function(shades) {
  edges <- seq(0, 1, length.out = length(shades) + 1)
  graphics::image(0:1, edges, t(seq_along(shades)), col = shades, xaxt = "n", xlab = "", ylab = "Consensus", las = 1)
  graphics::title("Colours of the consensus matrices")
}

draw_map <- function(map, clusters, ...) {
  colours <- cluster_colours(clusters)
  graphics::plot.new()
  graphics::plot.window(range(map$x, na.rm = TRUE), range(map$y, na.rm = TRUE), asp = 1)
  graphics::box()
  graphics::points(map$x, map$y, col = colours, pch = if (length(clusters) > 5000) "." else 19)
  draw_with(graphics::title, list(main = "Map of the items"), ...)
  draw_legend("topright", clusters, colours)
}

draw_by_k <- function(ks, values, what, ...) {
  draw_with(plot, list(x = ks, y = values, type = "b", xaxt = "n", xlab = "k", ylab = what, las = 1), ...)
  graphics::axis(1, ks)
}

# Each CDF is the share of pairs whose consensus is at most 0, 0.01, ..., 1.
draw_cdfs <- function(ks, cdfs, ...) {
  colours <- grDevices::hcl.colors(length(ks), "Dark 3")
  draw_with(graphics::matplot, list(
    x = 0:100 / 100, y = do.call(cbind, cdfs), type = "s", lty = 1, lwd = 2, col = colours, ylim = 0:1, las = 1,
    xlab = "Consensus", ylab = "Share of pairs", main = "CDF of the consensus"
  ), ...)
  draw_legend("topleft", ks, colours, title = "k", ncol = min(5, length(ks)))
}

draw_levels <- function(levels) {
  draw_tracking(sub("k", "", names(levels)), tracked_colours(levels), do.call(order, unname(levels)))
}

draw_tracking <- function(ks, colours, order) {
  graphics::plot.new()
  graphics::plot.window(0:1, c(length(ks) + 0.5, 0.5))
  colours <- colours[, thinned(order), drop = FALSE]
  columns <- col(colours)
  graphics::rect(
    (columns - 1) / ncol(colours), row(colours) - 0.5, columns / ncol(colours), row(colours) + 0.5,
    col = colours, border = colours
  )
  graphics::axis(2, seq_along(ks), ks, las = 1, tick = FALSE)
  graphics::title("Clusters at each k", xlab = "Items", ylab = "k")
}

draw_confidence <- function(confidence, clusters, ...) {
  groups <- split(confidence, clusters)
  draw_with(graphics::boxplot, list(
    x = groups, col = palette_of(length(groups)), ylim = 0:1, las = 1, xlab = "Cluster", ylab = "Confidence"
  ), ...)
}
