# A result holds the bytes of the command's files, and parses each when it is first used:
# parsing them all can take longer than the job. So it is an environment, which is locked.

new_result <- function(command, files, data, notes) {
  bytes <- lapply(files, function(file) readBin(file, "raw", file.size(file)))
  names(bytes) <- basename(files)
  result <- new.env(parent = emptyenv())
  result$command <- command
  result$notes <- notes
  result$summary <- jsonlite::parse_json(as_utf8(bytes[["summary.json"]]), simplifyVector = TRUE)
  result$k <- result$summary[["k"]]
  result$model <- bytes[["model.pb"]]
  if ("report.html" %in% names(bytes)) defer(result, "report", as_utf8, bytes[["report.html"]])

  # A file such as matrix_k3.csv becomes result$k3$matrix.
  tables <- bytes[grepl("[.](csv|npy)$", names(bytes))]
  names(tables) <- sub("[.][a-z]+$", "", names(tables))
  of_k <- grepl("_k[0-9]+$", names(tables))
  ids_of <- lazy_ids(data$ids, if (isTRUE(data$in_files)) tables[["labels"]])
  add_tables(result, tables[!of_k], ids_of)
  for (group in split(tables[of_k], sub(".*_", "", names(tables)[of_k]))) {
    part <- new.env(parent = emptyenv())
    add_tables(part, stats::setNames(group, sub("_k[0-9]+$", "", names(group))), ids_of)
    lockEnvironment(part, bindings = TRUE)
    result[[sub(".*_", "", names(group)[1])]] <- part
  }
  attr(result, "layout") <- data$layout
  class(result) <- "concord_result"
  lockEnvironment(result, bindings = TRUE)
  result
}

add_tables <- function(result, tables, ids_of) {
  labels <- tables[["labels"]]
  for (score in read_header(labels)[-1]) defer(result, score, read_label_column, labels, score, ids_of)
  for (name in names(tables)) {
    switch(name,
      tree = defer(result, name, read_tree, tables[[name]], ids_of),
      matrix = defer(result, name, read_consensus, tables[[name]], ids_of),
      item_consensus = defer(result, name, read_item_consensus, tables[[name]], ids_of),
      defer(result, name, read_table, tables[[name]], name)
    )
  }
}

# Makes result[[name]] the value of parse(...), once it is asked for.
defer <- function(result, name, parse, ...) {
  arguments <- list(...)
  force(parse)
  delayedAssign(name, do.call(parse, arguments), assign.env = result)
}

# Returns a function that gives the items' ids, or NULL if they only count from 1. Those of a file are in its labels.
lazy_ids <- function(ids, labels) {
  force(ids)
  force(labels)
  function() {
    if (!is.null(labels)) {
      ids <<- unguard(read_columns(labels, list(id = ""))$id)
      if (identical(ids, as.character(seq_along(ids)))) ids <<- NULL
      labels <<- NULL
    }
    ids
  }
}

as.data.frame.concord_result <- function(x, ...) x$labels

print.concord_result <- function(x, ...) {
  clusters <- x$cluster
  sizes <- table(cluster = clusters, useNA = "ifany")
  cat("Concord ", x$command, ": ", length(clusters), " items, k = ", x$k %||% sum(!is.na(names(sizes))), sep = "")
  cat(if (isTRUE(nzchar(x$summary[["structure"]]))) paste0(", structure ", x$summary$structure), "\n", sep = "")
  print(sizes)
  writeLines(x$notes)
  writeLines(strwrap(paste("Parts:", toString(sort(names(x)))), exdent = 2))
  invisible(x)
}
