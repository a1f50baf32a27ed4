# Writing a table in the command's format "blocks". docs/r.md in Concord's source has the layout.

# A block of 1 MiB stays in the processor's cache, so the table is never copied whole.
block_cells <- 2^17
layouts <- c(by_row = 0L, by_column = 1L, sparse = 2L)

write_blocks <- function(table, path) {
  to <- file(path, "wb")
  on.exit(close(to))
  writeBin(c(as.raw(0x93), charToRaw("BLOCKS1")), to)
  write_array(charToRaw(paste(table$kinds, collapse = "")), to)
  write_strings(table$names, to)
  numbers <- table$numbers
  cells <- if (isS4(numbers)) length(numbers@x) / table$items else sum(table$kinds == "n")
  step <- max(if (is.list(numbers)) 256 else 1, block_cells %/% (cells + 4 * length(table$texts) + 1))
  for (first in seq(1, table$items, by = step)) {
    rows <- first:min(table$items, first + step - 1)
    block <- if (isS4(numbers)) sparse_block(numbers, rows) else dense_block(numbers, rows, table$items_in_columns)
    write_integers(c(length(rows), block$layout), to)
    write_strings(table$ids[rows], to)
    write_strings(unlist(lapply(table$texts, `[`, rows), use.names = FALSE), to)
    write_array(block$values, to, if (isS4(numbers)) 4 else 8)
    write_array(block$starts, to, 4)
    write_array(block$columns, to, 4)
  }
  write_integers(c(0, 0), to)
  path
}

dense_block <- function(x, rows, items_in_columns) {
  values <- if (is.list(x)) {
    unlist(lapply(x, `[`, rows), use.names = FALSE)
  } else if (items_in_columns) {
    x[, rows, drop = FALSE]
  } else {
    x[rows, , drop = FALSE]
  }
  attributes(values) <- NULL
  list(layout = layouts[[if (items_in_columns) "by_row" else "by_column"]], values = as.double(values))
}

# The compressed columns of a dgCMatrix are the compressed rows of its transpose.
sparse_block <- function(x, rows) {
  starts <- x@p[rows[1]:(rows[length(rows)] + 1)]
  entries <- seq.int(starts[1] + 1L, length.out = starts[length(starts)] - starts[1])
  list(layout = layouts[["sparse"]], values = x@x[entries], starts = starts - starts[1], columns = x@i[entries])
}

write_integers <- function(values, to) writeBin(as.integer(values), to, endian = "little")

write_array <- function(values, to, size = 1) {
  write_integers(size * length(values), to)
  if (length(values) > 0) writeBin(values, to, size = size, endian = "little")
}

write_strings <- function(text, to) {
  text <- as.character(text)
  text[is.na(text)] <- ""
  foreign <- Encoding(text) == "latin1" | !validUTF8(text) # enc2utf8 would garble unmarked UTF-8 in the C locale
  text[foreign] <- enc2utf8(text[foreign])
  write_array(writeBin(text, raw(), useBytes = TRUE), to)
}
