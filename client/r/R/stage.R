# Turning a job's arguments into files and options. Each file is named after its argument.

is_path <- function(x) is.character(x) && is.null(dim(x))

# Returns the paths of the data, the options that go with it, and the ids if R knows them.
stage_data <- function(x, scratch, transpose, id, assay, annotations = NULL, batch = NULL, with = NULL) {
  by_item <- !is.null(batch) && !(is.character(batch) && length(batch) == 1)
  if (is_path(x)) {
    if (by_item) refuse("with a file, the batches must be a column of it or of the annotations")
    data <- stage_files(x, list(transpose = transpose, id = id, batch = batch))
  } else {
    table <- as_table(x, transpose, id, assay)
    if (by_item) table <- with_batches(table, batch)
    data <- stage_table(table, scratch)
    data$columns <- if (is.data.frame(x) && !transpose) names(x)
    data$options$batch <- if (by_item) table$names[length(table$names)] else batch
    data$layout <- list(id = table$id_name, texts = table$names[table$kinds == "t"], batch = data$options$batch)
    data$options$input <- if (inherits(x, "dist")) "distances"
    annotations <- annotations %||% table$annotations
  }
  data$options$annotations <- stage_sheet(annotations, data$ids, file.path(scratch, "annotations"))
  data$options$with <- stage_tables(with, scratch, transpose && !is_path(x)) # for a file, the command transposes
  data$in_files <- is_path(x) || length(with) > 0 # further tables may bring further items
  data
}

stage_files <- function(paths, options) list(paths = path.expand(paths), options = options, in_files = TRUE)

stage_table <- function(table, scratch) {
  if (table$items == 0 || length(table$kinds) == 0) refuse("the data is empty")
  list(paths = write_blocks(table, file.path(scratch, "x")), ids = table$ids, options = list())
}

# Adds each item's batch as a last column.
with_batches <- function(table, batch, column = attr(batch, "column") %||% "(batch)") {
  force(column)
  if (length(batch) != table$items) refuse("batch has ", length(batch), " values for ", table$items, " items")
  if (!is.null(table$ids) && setequal(names(batch), table$ids) && !anyDuplicated(table$ids)) batch <- batch[table$ids]
  table$texts <- c(table$texts, list(as_text(batch)))
  table$names <- c(table$names, column)
  table$kinds <- c(table$kinds, "a")
  table
}

stage_sheet <- function(sheet, ids, path) {
  if (is.null(sheet) || isFALSE(sheet)) return(NULL)
  if (is_path(sheet) && length(sheet) == 1) path.expand(sheet) else write_blocks(sheet_table(sheet, ids), path)
}

# The summary calls a table by its file's name, which is made of its name in the list.
stage_tables <- function(tables, scratch, transpose) {
  if (is.null(tables)) return(NULL)
  if (is_path(tables)) return(path.expand(tables))
  if (!is.list(tables) || is.data.frame(tables)) tables <- list(tables)
  names <- gsub("[^A-Za-z0-9_-]", "_", substr(names(tables) %||% character(length(tables)), 1, 100))
  names <- make.unique(ifelse(nzchar(names), tolower(names), paste0("with_", seq_along(tables))))
  folder <- file.path(scratch, "with")
  dir.create(folder)
  unlist(Map(function(table, name) {
    if (is_path(table)) return(path.expand(table))
    write_blocks(as_table(table, transpose && !is_container(table)), file.path(folder, name))
  }, tables, names), use.names = FALSE)
}

stage_odds <- function(odds, path) {
  if (is.null(odds)) return(NULL)
  if (is_path(odds)) path.expand(odds) else write_blocks(matrix_table(odds, FALSE), path)
}

stage_model <- function(model, path) {
  if (is.null(model)) return(NULL)
  if (is_path(model)) return(path.expand(model))
  if (!inherits(model, "concord_result") || is.null(model$model)) {
    refuse(basename(path), " must be a path or a result with a model; K-means runs leave one, unless details = FALSE")
  }
  writeBin(model$model, path)
  path
}
