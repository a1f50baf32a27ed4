source("helpers.R", local = TRUE)
d <- made_up()
truth <- groups_of(d)
quick <- function(...) concord_cluster(..., k = 3, runs = 20, nulls = 0)

# Every container gives what the command makes of the same table in a file.
file <- tempfile(fileext = ".csv")
write.csv(round(t(d), 2), file)
d <- round(d, 2)
from_file <- quick(file)
expect_identical(in_order(from_file$cluster), truth)
same <- function(result) expect_identical(result$labels, from_file$labels)
same(quick(t(d)))
same(quick(d, transpose = TRUE))
same(quick(as.data.frame(t(d))))
same(quick(data.frame(sample = colnames(d), t(d), row.names = NULL)))
same(quick(data.frame(t(d), name = colnames(d), row.names = NULL), id = "name"))
same(quick(data.frame(gene = rownames(d), d, note = "text", row.names = NULL), transpose = TRUE))
expect_true(all(from_file$summary$traits$feature %in% rownames(d)))

if (needs("Matrix")) {
  counts <- pmax(round(d), 0)
  dense <- quick(t(counts))$labels
  expect_identical(quick(Matrix::Matrix(counts, sparse = TRUE), transpose = TRUE)$labels, dense)
  expect_identical(quick(as(Matrix::Matrix(t(counts), sparse = TRUE), "TsparseMatrix"))$labels, dense)
}
if (needs("SummarizedExperiment")) {
  samples <- data.frame(tissue = c("liver", "lung", "skin")[truth], row.names = colnames(d))
  experiment <- SummarizedExperiment::SummarizedExperiment(list(noise = d * 0, logs = d), colData = samples)
  result <- quick(experiment, assay = "logs")
  same(result)
  expect_true(grepl("liver", result$report))
}
if (needs("Biobase")) same(quick(Biobase::ExpressionSet(d)))

# The command gets every number, across several blocks and in each layout.
sum_of <- function(x, ...) {
  path <- concord:::write_blocks(concord:::as_table(x, ...), tempfile())
  jsonlite::parse_json(system2(concord:::find_command(), c("inspect", shQuote(path), "--json"), TRUE, FALSE))
}
large <- matrix(rpois(3e5, 0.5), 3000)
large[7, 9] <- NA
forms <- list(sum_of(large), sum_of(t(large), TRUE), sum_of(as.data.frame(large)))
if (needs("Matrix")) forms <- c(forms, list(sum_of(Matrix::Matrix(large, sparse = TRUE))))
for (found in forms) {
  expect_equal(found[c("items", "sum", "missing")], list(items = 3000, sum = sum(large, na.rm = TRUE), missing = 1))
}

# Names are only text, to the shell, to CSV and to a spreadsheet.
marker <- file.path(tempdir(), "ran")
odd <- d
colnames(odd)[1:6] <- c("=1+cmd()", "a,\"b\"\nc", "007", "NA", "\u00e9\u4e2d", " it's ")
colnames(odd)[7] <- paste0("$(touch ", marker, ")")
rownames(odd)[1:2] <- c("-x, \"y\"", paste0("'; touch ", marker, "; '"))
out <- file.path(tempdir(), "a $dir; `x`")
result <- quick(t(odd), columns = rownames(odd)[1:3], matrix = TRUE, out = out)
expect_identical(names(result$cluster), colnames(odd))
expect_identical(result$labels$id, colnames(odd))
expect_identical(dimnames(result$matrix), list(colnames(odd), colnames(odd)))
expect_equal(result$summary$features, 3)
expect_true(file.exists(file.path(out, "report.html")))
expect_true(grepl("data from R", result$report, fixed = TRUE))
expect_false(grepl(file.path(tempdir(), "concord"), result$report, fixed = TRUE))
expect_false(file.exists(marker))
expect_null(names(quick(unname(t(d)))$cluster))

# Columns are counted as the data frame has them, and ids that are numbers keep their digits.
frame <- data.frame(key = 1e5 * seq_along(truth), t(d), row.names = NULL)
result <- quick(frame, id = "key", columns = 2:4)
expect_identical(names(result$cluster)[1], "100000")
expect_identical(sort(unique(result$summary$traits$feature)), rownames(d)[1:3])

# Genes keep their names though one repeats.
twice <- data.frame(gene = rownames(d)[c(1:11, 11)], d, row.names = NULL)
expect_true(all(rownames(d)[1:3] %in% quick(twice, transpose = TRUE)$markers$feature))

# A sample sheet is joined by id, whatever its order.
shuffled <- sample(colnames(d))
tissue <- c("liver", "lung", "skin")[truth[shuffled]]
wanted <- quick(t(d), annotations = data.frame(tissue = c("liver", "lung", "skin")[truth]))$summary
for (sheet in list(data.frame(tissue, row.names = shuffled), data.frame(tissue, patient = shuffled))) {
  result <- quick(t(d), annotations = sheet)
  expect_true(any(grepl("joined annotations by its column", result$notes)))
  expect_identical(result$summary, wanted)
}
expect_error(quick(t(d), annotations = data.frame(tissue, row.names = paste0("x", 1:60))), "no column holds the items")

# An item with no values has no cluster.
gapped <- t(d)
gapped[2, ] <- NA
expect_identical(which(is.na(suppressWarnings(quick(gapped))$cluster)), c(s2 = 2L))

expect_error(quick(t(d) / 0), "^x: row 1, column 1 \\(\"gene1\"\\): .*infinite", class = "concord_input_error")
expect_error(quick(matrix("a", 3, 3)), "holds character")
expect_error(quick(d[0, ]), "is empty")
expect_error(quick(t(d), colour = "red"), "unknown flag: --colour")
expect_error(quick(t(d), base_k = c(2, 9)), "range without gaps")
expect_error(quick(t(d), json = TRUE), "no option in R")
expect_error(quick("-absent.csv"), "no such file")
