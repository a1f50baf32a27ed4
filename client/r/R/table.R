# R's containers as one kind of table, whose rows are the items.
#
#   numbers           a matrix, dense or sparse, or a list of columns
#   items_in_columns  whether that matrix is the table's transpose
#   texts             a list of columns
#   names, kinds      of all the columns: "n" for numbers, "t" for text, "a" for text that is no feature
#   items, ids        how many rows there are, and their names or NULL
#   id_name           the data frame's column that held the ids, if one did
#   annotations       a data frame that came with the container, or NULL

as_table <- function(x, transpose = FALSE, id = NULL, assay = NULL) {
  if (is_s4(x, "SummarizedExperiment")) {
    values <- SummarizedExperiment::assay(x, assay %||% 1)
    return(container_table(values, SummarizedExperiment::colData(x), transpose))
  }
  if (is_s4(x, "ExpressionSet")) {
    return(container_table(Biobase::assayDataElement(x, assay %||% "exprs"), Biobase::pData(x), transpose))
  }
  if (!is.null(assay)) refuse("assay is for a SummarizedExperiment or an ExpressionSet")
  if (is.data.frame(x)) return(frame_table(x, transpose, id))
  if (!is.null(id)) refuse("id names a column of a data frame or a file; a matrix's ids are its row or column names")
  matrix_table(x, transpose)
}

is_s4 <- function(x, class) isS4(x) && methods::is(x, class)

is_container <- function(x) is_s4(x, "SummarizedExperiment") || is_s4(x, "ExpressionSet")

# Bioconductor's containers have the samples in their columns.
container_table <- function(values, samples, transpose) {
  table <- matrix_table(values, !transpose)
  plain <- Filter(function(column) is.atomic(column) && is.null(dim(column)), as.list(samples))
  if (!transpose && length(plain) > 0 && !anyDuplicated(table$ids)) {
    table$annotations <- list2DF(plain)
    row.names(table$annotations) <- table$ids
  }
  table
}

matrix_table <- function(x, items_in_columns) {
  if (is_s4(x, "sparseMatrix")) {
    x <- methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
    if (!items_in_columns) x <- Matrix::t(x)
    items_in_columns <- TRUE
  } else {
    x <- dense_matrix(x)
  }
  along <- if (items_in_columns) 2 else 1
  width <- dim(x)[3 - along]
  list(
    numbers = x, items_in_columns = items_in_columns, texts = list(), items = dim(x)[along], ids = dimnames(x)[[along]],
    names = dimnames(x)[[3 - along]] %||% character(width), kinds = rep("n", width)
  )
}

dense_matrix <- function(x) {
  if (length(x) == 0) refuse("the data is empty")
  if (length(dim(x)) > 2) refuse("the data has ", length(dim(x)), " dimensions, not 2")
  if (inherits(x, "dist") && is.null(attr(x, "Labels"))) return(unname(as.matrix(x)))
  values <- as.matrix(x)
  if (!is.numeric(values) && !is.logical(values)) {
    refuse("the data must be a matrix of numbers, a data frame or the path of a file, but it holds ", typeof(values))
  }
  values
}

frame_table <- function(x, transpose, id) {
  if (any(dim(x) == 0)) refuse("the data is empty")
  columns <- spread_columns(x)
  ids <- if (.row_names_info(x) > 0) row.names(x)
  place <- id_column(columns, id, is.character(attr(x, "row.names")), transpose)
  id_name <- names(columns)[place]
  if (place > 0) {
    ids <- as_text(columns[[place]])
    columns <- columns[-place]
  }
  numeric <- vapply(columns, is.numeric, NA) | all(vapply(columns, is.logical, NA))
  if (transpose) {
    if (!any(numeric)) refuse("the data frame has no column of numbers to transpose")
    values <- unlist(lapply(columns[numeric], as.double), use.names = FALSE)
    return(matrix_table(matrix(values, nrow(x), dimnames = list(ids, names(columns)[numeric])), TRUE))
  }
  list(
    numbers = lapply(columns[numeric], as.double), items_in_columns = FALSE, texts = lapply(columns[!numeric], as_text),
    items = nrow(x), ids = ids, id_name = id_name, names = names(columns), kinds = ifelse(numeric, "n", "t")
  )
}

# A column that is itself a matrix, such as an embedding, becomes name_1, name_2 and so on.
spread_columns <- function(x) {
  parts <- Map(function(name, column) {
    if (is.list(column) && !inherits(column, "POSIXlt")) refuse("the column \"", name, "\" is a list, not a vector")
    if (!is.matrix(column)) return(stats::setNames(list(column), name))
    places <- seq_len(ncol(column))
    stats::setNames(lapply(places, function(j) column[, j]), if (ncol(column) > 1) paste0(name, "_", places) else name)
  }, names(x), x, USE.NAMES = FALSE)
  unlist(parts, recursive = FALSE)
}

# The place of the column of ids, or 0.
id_column <- function(columns, id, has_row_names, transpose) {
  if (identical(id, "none")) return(0)
  if (is.null(id)) return(if (has_row_names) 0 else likely_id_column(columns, transpose))
  place <- match(id, if (is.numeric(id)) seq_along(columns) else names(columns))
  if (length(place) != 1 || is.na(place)) refuse("id must name one column of the data frame")
  place
}

# A column named id, or else a first column of distinct text. The names of features may repeat, as genes' symbols do.
likely_id_column <- function(columns, of_features) {
  first <- columns[[1]]
  first_has_ids <- (is.character(first) || is.factor(first)) && (of_features || !anyDuplicated(first))
  match("id", tolower(names(columns)), nomatch = as.integer(first_has_ids))
}

# as.character would write the id 100000 as 1e+05.
as_text <- function(values) {
  text <- if (is.double(values) && !is.object(values)) sprintf("%.15g", values) else as.character(values)
  text[is.na(values)] <- ""
  text
}

# A sample sheet's row names are sent unless they only number its rows. The command then finds the column of ids.
sheet_table <- function(sheet, ids) {
  if (is.atomic(sheet) && is.null(dim(sheet))) {
    table <- frame_table(list2DF(list(annotation = unname(sheet))), FALSE, "none")
    table$ids <- names(sheet)
    return(table)
  }
  sheet <- as.data.frame(sheet, optional = TRUE)
  table <- frame_table(sheet, FALSE, "none")
  if (!is.character(attr(sheet, "row.names")) && !any(table$ids %in% ids)) table$ids <- NULL
  table
}

# Clusterings side by side. Their labels are names, so they cross as numbers or text, whichever they are.
labels_table <- function(x, id) {
  if (is.matrix(x)) x <- as.data.frame(x)
  if (is.data.frame(x)) return(frame_table(x, FALSE, id))
  if (!is.list(x) || length(x) == 0) refuse("the clusterings must be a data frame, a matrix or a list")
  x <- lapply(x, function(one) if (inherits(one, "concord_result")) one$cluster else one)
  ids <- lapply(x, names)
  named <- !any(vapply(ids, is.null, NA))
  if (named && !all(vapply(ids, identical, NA, ids[[1]]))) {
    if (any(vapply(ids, anyDuplicated, 0) > 0)) refuse("the clusterings cannot be joined by name, as a name repeats")
    everyone <- unique(unlist(ids))
    x <- lapply(x, function(labels) stats::setNames(labels[match(everyone, names(labels))], everyone))
  }
  if (any(lengths(x) != length(x[[1]]))) refuse("the clusterings differ in length, and have no names to join them by")
  names(x) <- names(x) %||% paste0("clustering_", seq_along(x))
  table <- frame_table(list2DF(x), FALSE, "none")
  table$ids <- if (named) names(x[[1]])
  table
}
