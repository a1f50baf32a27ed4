# Finding and running the command.

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

# Bad input has a class of its own, as it has an exit status of its own.
refuse <- function(..., class = "concord_input_error") {
  stop(errorCondition(paste0(...), class = c(class, "concord_error")))
}

find_command <- function() {
  named <- Sys.getenv("CONCORD_BINARY")
  path <- if (nzchar(named)) path.expand(named) else "concord"
  if (!utils::file_test("-f", path) || basename(path) == path) path <- Sys.which(path)
  if (nzchar(path)) return(unname(path))
  if (nzchar(named)) refuse("CONCORD_BINARY is \"", named, "\", which is not a program", class = NULL)
  refuse("the concord command is not on PATH: install it, or set CONCORD_BINARY to its path", class = NULL)
}

# A directory for one job's files, which goes when the caller returns.
local_scratch <- function(frame = parent.frame()) {
  scratch <- tempfile("concord", tempdir(check = TRUE))
  dir.create(scratch)
  do.call(on.exit, list(call("unlink", scratch, recursive = TRUE), add = TRUE), envir = frame)
  scratch
}

# Runs `concord command paths` with some options, and returns what it said on standard error.
# The files in scratch are named after arguments, so a message names the argument once the directory is cut.
run_command <- function(command, paths, options, scratch, stdout = FALSE) {
  longest_line <- if (.Platform$OS.type == "windows") 3e4 else 1e5
  words <- shQuote(c(command, as_flags(options), "--", paths))
  if (sum(nchar(words, "bytes") + 1) > longest_line) {
    refuse("the options are too long for a command line; choose the columns by subsetting the data instead")
  }
  log <- file.path(scratch, "log")
  status <- system2(find_command(), words, stdout = stdout, stderr = log)
  said <- readLines(log, warn = FALSE, encoding = "UTF-8")
  said <- gsub(file.path(scratch, ""), "", said, fixed = TRUE)
  said <- said[!grepl("^read .* as a table in blocks|^put an apostrophe|^See 'concord", said)]
  if (status == 0) return(said)
  first <- match(TRUE, startsWith(said, "concord: "))
  cause <- if (is.na(first)) c(paste("the command ended with status", status), said) else said[first:length(said)]
  refuse(sub("^concord: ", "", paste(cause, collapse = "\n")), class = if (status == 2) "concord_input_error")
}

# list(base_k = 5:15, exact = TRUE) gives --base-k=5:15 --exact=true.
as_flags <- function(options) {
  options <- Filter(length, options)
  if (sum(nzchar(names(options))) < length(options)) refuse("every option needs a name, such as runs = 200")
  flags <- Map(function(name, value) {
    paste0("--", chartr("_", "-", name), "=", flag_values(name, value))
  }, names(options), options)
  unlist(flags, use.names = FALSE)
}

flag_values <- function(name, value) {
  if (!is.atomic(value) || anyNA(value)) refuse(name, " must be a number, a string, TRUE or FALSE")
  text <- if (is.numeric(value)) sprintf("%.15g", value) else enc2native(as.character(value))
  if (is.logical(value)) text <- tolower(text)
  if (name %in% c("columns", "drop", "categorical", "text")) {
    return(paste0("\"", gsub("\"", "\"\"", text, fixed = TRUE), "\"")) # the command reads each as a row of CSV
  }
  if (length(value) == 1 || name %in% c("figures", "na", "with")) return(text)
  as_range(name, value)
}

as_range <- function(name, value) {
  if (!name %in% c("k", "base_k")) refuse(name, " must be one value, not ", length(value))
  if (!is.numeric(value) || any(diff(value) != 1)) refuse(name, " must be a range without gaps, such as 2:6")
  sprintf("%.15g:%.15g", min(value), max(value))
}
