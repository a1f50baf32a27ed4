source("helpers.R", local = TRUE)
d <- made_up()
x <- t(d)
truth <- groups_of(d)

fit <- concord_cluster(x, matrix = TRUE)
expect_identical(fit$k, 3L)
expect_identical(in_order(fit$cluster), truth)
expect_identical(fit$levels$k3, unname(fit$cluster))
expect_identical(cutree(fit$tree, 3), truth)
expect_identical(order.dendrogram(as.dendrogram(fit$tree)), fit$tree$order)
expect_identical(as.data.frame(fit)$confidence, unname(fit$confidence))
expect_true(all(fit$matrix[truth == 1, truth == 1] > 0) && all(diag(fit$matrix) == 1))
expect_stdout(print(fit), "Concord cluster: 60 items, k = 3, structure separated")
brief <- concord_cluster(x, details = FALSE)
expect_identical(brief$labels, fit$labels)
expect_error(predict(brief, x), "a result with a model")

# A result needs no file, before or after its parts are parsed.
saved <- tempfile()
out <- tempfile()
saveRDS(concord_cluster(x, out = out), saved)
expect_identical(readRDS(saved)$levels, fit$levels)
expect_identical(list.files(tempdir(), "^concord"), character())

# New items are matched by the features' names.
new <- made_up(9)
predicted <- predict(readRDS(saved), new[12:1, ], transpose = TRUE)
expect_identical(predicted$cluster, fit$cluster[1:9])
expect_identical(names(predicted$novelty), colnames(new))
expect_identical(concord_predict(out, t(new))$labels, predicted$labels)
expect_stdout(print(predicted), "Concord predict: 9 items")

# The ids of new rows come from the column that held them, and a category is not taken for them.
frame <- data.frame(kind = letters[truth], x[, 1:3], name = paste0("n", 1:60), row.names = NULL)
mixed <- concord_cluster(frame, k = 3, id = "name", categorical = "kind")
expect_identical(predict(mixed, frame[1:3, ])$cluster, mixed$cluster[1:3])
expect_identical(predict(mixed, frame[1:3, -5])$labels[-1], predict(mixed, frame[1:3, ])$labels[-1])

stable <- concord_stability(x, k = 2:4, runs = 30, nulls = 5)
expect_identical(stable$k, 3L)
expect_identical(stable$k3$cluster, stable$cluster)
expect_equal(stable$k3$matrix, outer(truth, truth, "==") + 0)
expect_equal(unname(stable$k3$item_consensus), outer(unname(stable$cluster), 1:3, "==") + 0)
for (items in list(x, unname(x))) { # with out, the matrices are text
  as_text <- concord_stability(items, k = 3, runs = 30, nulls = 0, out = tempfile())
  expect_identical(unname(as_text$k3$matrix), unname(stable$k3$matrix))
}
expect_warning(concord_stability(x, k = 2:3, runs = 30, nulls = 0), "top of the range", class = "concord_warning")
by_distance <- concord_stability(dist(x), k = 2:4, base = "pam", runs = 30, nulls = 0)
expect_identical(in_order(by_distance$cluster), truth)

# Odds are joined by name. An item whose odds are 0 is never drawn.
odds <- rev(replace(truth * 0 + 1, "s5", 0))
drawn <- suppressWarnings(concord_stability(x, k = 3, runs = 30, nulls = 0, item_odds = odds))
expect_identical(which(rowSums(drawn$k3$matrix) == 1), c(s5 = 5L))

# Clusterings are joined by name, and may have gaps.
letters_of <- setNames(c("a", "b", "c")[truth], names(truth))
combined <- concord_combine(list(fit, rev(letters_of), truth[-1]), k = 3)
expect_identical(in_order(combined$cluster), truth)
expect_identical(in_order(concord_combine(data.frame(truth, factor(letters_of), truth > 1), k = 3)$cluster), truth)
expect_error(concord_combine(list(1:3, 1:4)), "differ in length")

# Each figure is one page.
pages <- function(...) {
  folder <- tempfile()
  dir.create(folder)
  pdf(file.path(folder, "%d.pdf"), onefile = FALSE)
  on.exit(dev.off())
  list(...)
  length(list.files(folder))
}
expect_equal(pages(plot(fit), plot(fit, "tracking"), plot(fit, "confidence", main = "Mine"), plot(predicted)), 4)
expect_equal(pages(plot(stable, k = 2), lapply(c("consensus", "pac", "cdf", "delta", "tracking"), plot, x = stable)), 6)
expect_error(plot(combined, "cdf"), "the figures of this result")

binary <- Sys.getenv("CONCORD_BINARY")
Sys.setenv(CONCORD_BINARY = file.path(tempdir(), "absent"))
expect_error(concord_cluster(x), "is not a program")
Sys.setenv(CONCORD_BINARY = binary)
