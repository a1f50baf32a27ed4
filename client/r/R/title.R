# The files that ConsensusClusterPlus() and calcICL() write in the directory `title`.

# The path is absolute, because a device runs a name that starts with | as a command.
title_directory <- function(title) {
  dir.create(title, showWarnings = FALSE, recursive = TRUE)
  if (!dir.exists(title)) refuse("title must be a directory that can be made, not \"", title, "\"")
  normalizePath(title)
}

table_path <- function(title, name) file.path(title_directory(title), paste0(basename(title), ".", name, ".csv"))

# Evaluates `drawing` on the device that `format` names, or for NULL on the current one.
with_figures <- function(format, title, name, drawing) {
  if (isFALSE(format) || identical(format, "none")) return(invisible())
  if (!is.null(format)) {
    format <- complete_name(format, c("pdf", "png", "pngBMP", "ps"), "plot")
    stem <- file.path(gsub("%", "%%", title_directory(title), fixed = TRUE), name)
    before <- grDevices::dev.cur()
    switch(format,
      pdf = grDevices::pdf(paste0(stem, ".pdf")),
      ps = grDevices::postscript(paste0(stem, ".ps")),
      grDevices::png(paste0(stem, "%03d.png"))
    )
    on.exit({
      grDevices::dev.off()
      if (before > 1) grDevices::dev.set(before)
    })
  }
  invisible(drawing)
}
