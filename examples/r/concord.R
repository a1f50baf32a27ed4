# ConsensusClusterPlus's call and result, computed by `concord stability`. It needs only base R.
#
# d has the items in its columns, or is a dist. Element k of the result has consensusMatrix, consensusTree and
# consensusClass. Above 5,000 items only the classes are there. In place of plots, title names a directory for
# Concord's report, and flags are passed on to the command, such as "--server=HOST:PORT".
# nolint start: object_name_linter. The names are ConsensusClusterPlus's.
ConcordClusterPlus <- function(d, maxK = 3, reps = 10, pItem = 0.8, pFeature = 1, clusterAlg = "hc", title = NULL,
                               innerLinkage = "average", finalLinkage = "average", distance = "pearson", seed = NULL,
                               plot = NULL, verbose = FALSE, flags = NULL) {
  # nolint end
  if (finalLinkage != "average") stop("finalLinkage must be \"average\"")
  base <- translate("clusterAlg", clusterAlg, c(hc = "hclust", km = "kmeans", pam = "pam"))
  linkage <- translate("innerLinkage", innerLinkage,
    c(average = "average", single = "single", complete = "complete", ward.D2 = "ward", mcquitty = "weighted"))
  metric <- translate("distance", distance, c(pearson = "correlation", spearman = "spearman", euclidean = "euclidean",
    manhattan = "cityblock", maximum = "chebyshev", canberra = "canberra", binary = "jaccard", minkowski = "minkowski"))
  if (base == "kmeans") metric <- "euclidean" # as ConsensusClusterPlus does

  scratch <- tempfile("concord")
  dir.create(scratch)
  on.exit(unlink(scratch, recursive = TRUE))
  data <- file.path(scratch, "data.npy")
  out <- if (is.null(title)) file.path(scratch, "result") else path.expand(title)
  given <- inherits(d, "dist")
  d <- as.matrix(d)
  if (!is.numeric(d)) stop("d must be a numeric matrix or a dist")
  write_items(d, data)

  arguments <- c(
    "stability", data, flag("out", out), paste0("-k2:", maxK), flag("runs", reps), flag("base", base),
    flag("fraction", pItem), if (pFeature != 1) flag("feature-fraction", pFeature),
    if (base == "hclust") flag("linkage", linkage), if (!is.null(seed)) flag("seed", seed),
    if (given) "--input=distances" else c("--input=observations", flag("metric", metric), "--scale=none", "--pca=off"),
    "--nulls=0", flags
  )
  log <- file.path(scratch, "log")
  status <- system2(Sys.getenv("CONCORD_BINARY", "concord"), shQuote(arguments), stderr = log)
  if (status != 0) stop(paste(readLines(log), collapse = "\n"))
  if (verbose) message(paste(readLines(log), collapse = "\n"))
  c(list(NULL), lapply(2:maxK, read_k, out, colnames(d)))
}

flag <- function(name, value) paste0("--", name, "=", format(value, scientific = FALSE, digits = 15))

translate <- function(argument, value, known) {
  if (!value %in% names(known)) stop(argument, " must be one of ", paste(names(known), collapse = ", "))
  known[[value]]
}

# R stores a matrix column by column, which is item by item.
write_items <- function(d, path) {
  layout <- sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d)}", ncol(d), nrow(d))
  header <- sprintf("%-117s\n", layout)
  file <- file(path, "wb")
  on.exit(close(file))
  writeBin(c(as.raw(0x93), charToRaw("NUMPY"), as.raw(c(1, 0, nchar(header), 0)), charToRaw(header)), file)
  writeBin(as.double(d), file, endian = "little")
}

read_k <- function(k, out, items) {
  path <- function(name, extension = "csv") file.path(out, sprintf("%s_k%d.%s", name, k, extension))
  classes <- read.csv(path("labels"))$cluster
  list(
    consensusMatrix = read_matrix(path("matrix"), path("matrix", "npy"), length(classes)),
    consensusTree = if (file.exists(path("tree"))) as_hclust(read.csv(path("tree")), items),
    # ConsensusClusterPlus numbers the classes by their first items.
    consensusClass = setNames(match(classes, unique(na.omit(classes))), items)
  )
}

read_matrix <- function(csv, npy, n) {
  if (file.exists(csv)) return(matrix(scan(csv, sep = ",", quiet = TRUE), n, n))
  if (!file.exists(npy)) return(NULL)
  file <- file(npy, "rb")
  on.exit(close(file))
  readBin(file, "raw", file.size(npy) - 4 * n^2) # the header
  matrix(readBin(file, "double", n^2, size = 4, endian = "little"), n, n)
}

# From SciPy's form, whose nodes count from 0 with the leaves first.
as_hclust <- function(z, items) {
  n <- nrow(z) + 1L
  nodes <- cbind(z$left, z$right)
  merge <- ifelse(nodes < n, -nodes - 1L, nodes - n + 1L)
  leaves <- vector("list", n - 1)
  for (i in seq_len(n - 1)) {
    leaves[[i]] <- unlist(lapply(merge[i, ], function(node) if (node < 0) -node else leaves[[node]]))
  }
  tree <- list(merge = merge, height = z$height, order = leaves[[n - 1]], labels = items, method = "average")
  structure(tree, class = "hclust")
}
