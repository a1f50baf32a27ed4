# Parsing the bytes of the command's files.

as_utf8 <- function(bytes) {
  text <- rawToChar(bytes)
  Encoding(text) <- "UTF-8"
  text
}

scan_csv <- function(from, what, ...) {
  scan(from, what, sep = ",", quote = "\"", na.strings = character(), encoding = "UTF-8", quiet = TRUE, ...)
}

read_header <- function(bytes) {
  from <- rawConnection(bytes[seq_len(min(length(bytes), 200))])
  on.exit(close(from))
  scan_csv(from, "", nlines = 1)
}

# Reads the columns that `types` names, or without it all, as text. Passing over the others is much quicker.
read_columns <- function(bytes, types = NULL) {
  from <- rawConnection(bytes)
  on.exit(close(from))
  header <- scan_csv(from, "", nlines = 1)
  what <- lapply(header, function(name) if (is.null(types)) "" else types[[name]])
  stats::setNames(scan_csv(from, what, multi.line = FALSE), header)
}

# The command puts an apostrophe before text that a spreadsheet would run.
unguard <- function(text) {
  guarded <- startsWith(text, "'")
  text[guarded] <- sub("^'(\\s*[-+=@])", "\\1", text[guarded])
  text
}

read_label_column <- function(bytes, name, ids_of) {
  types <- stats::setNames(list(if (name == "cluster") 0L else 0), name)
  stats::setNames(read_columns(bytes, types)[[name]], ids_of())
}

# The users' own text stays text, though it looks like numbers.
read_table <- function(bytes, name) {
  columns <- read_columns(bytes)
  text <- names(columns) %in% c("id", "feature")
  if (name == "exemplars") text <- text | seq_along(columns) > match("confidence", names(columns))
  columns[text] <- lapply(columns[text], unguard)
  columns[!text] <- lapply(columns[!text], utils::type.convert, as.is = TRUE)
  list2DF(stats::setNames(columns, unguard(names(columns))))
}

# A CSV of numbers has a header and a column of ids only if the items have ids.
read_numbers <- function(bytes) {
  from <- rawConnection(bytes)
  on.exit(close(from))
  if (identical(bytes[1:3], charToRaw("id,"))) {
    width <- length(scan_csv(from, "", nlines = 1)) - 1
    return(matrix(unlist(scan_csv(from, c(list(NULL), rep(list(0), width)))), ncol = width))
  }
  first <- scan_csv(from, 0, nlines = 1)
  matrix(c(first, scan_csv(from, 0)), ncol = length(first), byrow = TRUE)
}

# A symmetric matrix of float32 in NumPy's format.
read_square <- function(bytes) {
  start <- 10 + readBin(bytes[9:10], "integer", size = 2, signed = FALSE, endian = "little")
  words <- readBin(bytes, "double", length(bytes) / 4, size = 4, endian = "little") # quicker than cutting the bytes
  values <- words[(start / 4 + 1):length(words)]
  dim(values) <- rep(round(sqrt(length(values))), 2)
  values
}

# Seven decimals undo the rounding to float32, after which 1 run in 10 would count as over 0.1.
read_consensus <- function(bytes, ids_of) {
  shares <- floor((if (bytes[1] == 0x93) read_square(bytes) else read_numbers(bytes)) * 1e7 + 0.5) / 1e7
  if (!is.null(ids_of())) dimnames(shares) <- list(ids_of(), ids_of())
  shares
}

read_item_consensus <- function(bytes, ids_of) {
  means <- read_numbers(bytes)
  dimnames(means) <- list(ids_of(), seq_len(ncol(means)))
  means
}

# From SciPy's form, whose nodes count from 0 with the leaves first.
read_tree <- function(bytes, ids_of) {
  z <- read_columns(bytes, list(left = 0L, right = 0L, height = 0, size = 0L))
  n <- length(z$left) + 1L
  sizes <- c(rep(1L, n), z$size)
  starts <- integer(2 * n - 1) # of each node's leaves in the drawing
  for (i in rev(seq_len(n - 1))) {
    starts[z$left[i] + 1] <- starts[n + i]
    starts[z$right[i] + 1] <- starts[n + i] + sizes[z$left[i] + 1]
  }
  nodes <- cbind(z$left, z$right)
  merge <- ifelse(nodes < n, -nodes - 1L, nodes - n + 1L)
  structure(list(merge = merge, height = z$height, order = order(starts[1:n]), labels = ids_of()), class = "hclust")
}
