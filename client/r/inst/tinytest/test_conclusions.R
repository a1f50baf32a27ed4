source("helpers.R", local = TRUE)
d <- made_up(90)
x <- t(d)
truth <- groups_of(d)

# Markers, exemplars and the map carry R's names.
fit <- concord_cluster(x, annotations = data.frame(code = c("007", "008", "009")[truth]))
leading <- fit$markers[!duplicated(fit$markers$cluster), ]
expect_identical(leading$feature[fit$cluster[1:3]], rownames(d)[1:3])
expect_equal(leading$mean[1], mean(x[fit$cluster == 1, leading$feature[1]]), tolerance = 1e-6)
expect_identical(unname(fit$cluster[fit$exemplars$id]), fit$exemplars$cluster)
expect_identical(fit$exemplars$code, c("007", "008", "009")[truth[fit$exemplars$id]])
expect_identical(fit$map$id, colnames(d))
expect_identical(unname(cutree(hclust(dist(fit$map[c("x", "y")]), "single"), 3)), unname(truth))

# Background has no cluster, unless it is assigned one.
topics <- matrix(rnorm(4 * 150), 4)[rep(1:4, 150), ] + rnorm(600 * 150, sd = 0.3)
vectors <- rbind(topics, matrix(rnorm(100 * 150), 100))
noisy <- concord_cluster(vectors, k = 4, noise = "leave")
expect_true(mean(is.na(noisy$cluster[601:700])) > 0.9 && mean(is.na(noisy$cluster[1:600])) < 0.02)
expect_identical(is.na(noisy$labels$cluster), is.na(noisy$cluster))
expect_stdout(print(noisy), "<NA>")
expect_false(anyNA(concord_cluster(vectors, k = 4, noise = "assign")$cluster))

# Clusters keep their numbers, though the first has gone.
stayed <- fit$cluster != 1
later <- concord_cluster(x[stayed, ], previous = fit)
expect_identical(later$cluster, fit$cluster[stayed])
expect_stdout(print(later), "k = 2")

pdf(NULL)
for (type in c("map", "tracking", "confidence")) expect_silent(lapply(list(noisy, later), plot, type))
dev.off()

# A study of stability has a model, and a cohort may lack some features and be shifted.
stable <- concord_stability(x, k = 2:4, runs = 30, nulls = 0)
expect_identical(predict(stable, x[1:9, ])$cluster, stable$cluster[1:9])
cohort <- suppressWarnings(predict(fit, x[, 1:10] + 20, center = TRUE))
expect_identical(cohort$cluster, fit$cluster)
expect_equal(cohort$summary$absent, 2)
expect_error(predict(fit, x[, 4:6]), class = "concord_input_error")

# A batch is a vector, a column or an annotation. Here it would split every group.
site <- setNames(rep(c("near", "far"), each = 45), colnames(d))
shifted <- x + outer(site == "far", rep(c(0, 8), c(3, 9)))
expect_identical(concord_cluster(shifted)$k, 6L)
for (corrected in list(
  concord_cluster(shifted, batch = site[sample(90)]),
  concord_cluster(data.frame(shifted, site), batch = "site"),
  concord_cluster(shifted, annotations = data.frame(site)[90:1, , drop = FALSE], batch = "site"),
  concord_stability(shifted, k = 2:7, runs = 30, nulls = 0, batch = factor(site))
)) {
  expect_identical(in_order(corrected$cluster), truth)
}
bare <- concord_cluster(unname(shifted), batch = unname(site))
expect_warning(predict(bare, unname(shifted)), "does not know the batch of 90 items")
expect_silent(known <- predict(bare, unname(shifted), batch = unname(site)))
expect_identical(known$cluster, bare$cluster)
by_sheet <- concord_cluster(shifted, annotations = data.frame(site), batch = "site")
expect_silent(predict(by_sheet, shifted, annotations = data.frame(site)))
expect_silent(predict(by_sheet, shifted[1, , drop = FALSE], batch = "near"))
expect_error(concord_cluster(x, batch = 1:3), "3 values for 90 items")

# Two tables each part four groups into two pairs. Only the second has the last item.
four <- setNames(rep_len(1:4, 80), paste0("p", 1:80))
halves <- function(high) matrix(rnorm(6 * 80), 6, dimnames = list(letters[1:6], names(four))) + 6 * rep(high, each = 6)
expression <- halves(four > 2)[, -80]
methylation <- halves(four %% 2)
expect_warning(
  joined <- concord_cluster(expression, transpose = TRUE, with = list(methylation = methylation[, 80:1])),
  "only 79 of the 80 items in methylation"
)
expect_identical(names(joined$cluster), names(four))
expect_identical(in_order(joined$cluster[-80]), four[-80])
expect_identical(joined$summary$tables$tables$name[2], "methylation")
stable <- suppressWarnings(concord_stability(t(expression), k = 2:5, runs = 30, nulls = 0, with = methylation))
expect_identical(dimnames(stable$k4$matrix), list(names(four), names(four)))
expect_identical(in_order(stable$k4$cluster[-80]), four[-80])
