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
