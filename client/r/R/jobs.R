# The package's own functions, each of which runs the command of its name.

concord_cluster <- function(x, k = NULL, ..., transpose = FALSE, id = NULL, assay = NULL, annotations = NULL,
                            batch = NULL, with = NULL, previous = NULL, noise = NULL, matrix = FALSE, seed = NULL,
                            details = TRUE, out = NULL) {
  scratch <- local_scratch()
  data <- stage_data(x, scratch, transpose, id, assay, annotations, batch, with)
  previous <- stage_model(previous, file.path(scratch, "previous"))
  options <- list(k = k, ..., previous = previous, noise = noise, seed = seed)
  run_job("cluster", data, options, scratch, details, out, matrix)
}

concord_stability <- function(x, k = NULL, ..., transpose = FALSE, id = NULL, assay = NULL, annotations = NULL,
                              batch = NULL, with = NULL, item_odds = NULL, feature_odds = NULL, seed = NULL,
                              details = TRUE, out = NULL) {
  scratch <- local_scratch()
  data <- stage_data(x, scratch, transpose, id, assay, annotations, batch, with)
  options <- list(
    k = k, ..., seed = seed, npy = if (is.null(out)) TRUE,
    item_odds = stage_odds(item_odds, file.path(scratch, "item_odds")),
    feature_odds = stage_odds(feature_odds, file.path(scratch, "feature_odds"))
  )
  run_job("stability", data, options, scratch, details, out)
}

concord_combine <- function(x, k = NULL, ..., id = NULL, matrix = FALSE, seed = NULL, details = TRUE, out = NULL) {
  scratch <- local_scratch()
  data <- if (is_path(x)) stage_files(x, list(id = id)) else stage_table(labels_table(x, id), scratch)
  run_job("combine", data, list(k = k, ..., seed = seed), scratch, details, out, matrix)
}

concord_predict <- function(model, x, ..., transpose = FALSE, id = NULL, assay = NULL, annotations = NULL,
                            batch = NULL, center = FALSE, out = NULL) {
  scratch <- local_scratch()
  if (is.null(model)) refuse("model must be a result, or the path of one")
  layout <- attr(model, "layout")
  if (is.data.frame(x) && !transpose) id <- id %||% earlier_id(layout, names(x))
  if (!is.null(batch)) batch <- structure(as.factor(batch), column = layout$batch)
  data <- stage_data(x, scratch, transpose, id, assay, annotations, batch)
  data$options$batch <- NULL # the model names the column
  data$paths <- c(stage_model(model, file.path(scratch, "model")), data$paths)
  run_job("predict", data, list(..., center = center), scratch, TRUE, out)
}

# In a few new rows a category can look like ids, so the job's own table decides.
earlier_id <- function(layout, columns) {
  if (any(layout$id %in% columns)) return(layout$id)
  if (columns[1] %in% layout$texts) "none"
}

predict.concord_result <- function(object, newdata, ...) concord_predict(object, newdata, ...)

run_job <- function(command, data, options, scratch, details, out, matrix = FALSE) {
  own <- intersect(names(options), c("json", "output", "detach", "help"))
  if (length(own) > 0) refuse(own[1], " is no option in R, where the result is returned; out names a directory for it")
  options <- c(name_columns(options, data$columns), data$options)
  staged <- any(startsWith(as.character(unlist(c(data$paths, options))), scratch), na.rm = TRUE)
  if (staged && command != "predict") options$staged_by <- "R" # the report then shows no temporary path
  if (matrix) options$matrix <- file.path(scratch, "matrix.npy")
  if (details || !is.null(out)) {
    options$out <- path.expand(out %||% file.path(scratch, "result"))
    notes <- run_command(command, data$paths, options, scratch)
    files <- file.path(options$out, readLines(file.path(options$out, ".concord-result")))
  } else {
    files <- file.path(scratch, c("labels.csv", "summary.json"))
    notes <- run_command(command, data$paths, c(options, output = files[1], json = TRUE), scratch, stdout = files[2])
  }
  result <- new_result(command, c(files, options[["matrix"]]), data, notes)
  for (doubt in unique(unlist(c(result$summary$preparation$warnings, result$summary$warnings)))) {
    warning(warningCondition(doubt, class = "concord_warning"))
  }
  result
}

# A data frame's columns are counted with its column of ids, which the command does not get as a column.
name_columns <- function(options, columns) {
  for (name in intersect(names(options), c("columns", "drop", "categorical", "weights"))) {
    if (is.numeric(options[[name]]) && !is.null(columns)) {
      if (!all(options[[name]] %in% seq_along(columns))) refuse(name, " must be from 1 to ", length(columns))
      options[[name]] <- columns[options[[name]]]
    }
  }
  options
}
