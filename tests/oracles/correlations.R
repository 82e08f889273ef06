# Writes correlations.json. Run from this folder: Rscript correlations.R
record <- function(x, y, method, exact) {
  tests <- lapply(c(`two-sided` = "two.sided", less = "less", greater = "greater"), function(side) {
    test <- cor.test(x, y, alternative = side, method = method, exact = exact, conf.level = 0.9)
    list(statistic = unname(test$statistic), p = test$p.value, interval = as.vector(test$conf.int))
  })
  list(
    x = x, y = y, method = method, exact = exact, tests = tests,
    estimate = cor(x, y, method = method), covariance = cov(x, y, method = method)
  )
}
set.seed(1)
x <- round(rnorm(60), 6)
y <- round(rnorm(60) - 0.4 * x, 6)
pairs <- list(
  pearson = record(trees$Height, trees$Volume, "pearson", FALSE),
  pearson_negative = record(x, y, "pearson", FALSE),
  spearman_exact = record(x[1:9], y[1:9], "spearman", TRUE),
  spearman_ties = record(cars$speed, cars$dist, "spearman", FALSE),
  kendall_exact = record(x[1:49], y[1:49], "kendall", TRUE),
  kendall_untied = record(x, y, "kendall", FALSE),
  kendall_ties = record(trees$Girth, trees$Height, "kendall", FALSE),
  kendall_heavy_ties = record(round(x), round(y), "kendall", FALSE)
)

frame <- as.data.frame(round(matrix(rnorm(200), 40) + 0.7 * rnorm(40), 1))
frame[matrix(runif(200) < 0.1, 40)] <- NA
matrix_of <- function(method, adjust) {
  found <- psych::corr.test(frame, method = method, adjust = adjust)
  below <- lower.tri(found$r)
  list(
    n = found$n[below], estimate = found$r[below], p_value = found$p[below],
    p_adjusted = t(found$p)[below], conf_low = found$ci$lower, conf_high = found$ci$upper
  )
}
matrices <- list(
  holm = matrix_of("pearson", "holm"), bh = matrix_of("pearson", "BH"),
  bonferroni = matrix_of("pearson", "bonferroni"),
  spearman = matrix_of("spearman", "holm"), kendall = matrix_of("kendall", "holm")
)
difference <- psych::r.test(n = 40, r12 = 0.62, r34 = 0.35, n2 = 75)
jsonlite::write_json(
  list(
    pairs = pairs, frame = as.list(frame), matrices = matrices,
    difference = list(z = difference$z, p = difference$p)
  ),
  "correlations.json",
  digits = NA, auto_unbox = TRUE, null = "null", na = "null"
)
