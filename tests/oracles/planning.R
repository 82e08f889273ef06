# Writes planning.json. Run from this folder: Rscript planning.R
cases <- expand.grid(
  n = c(3, 5, 25, 400), delta = c(-2, 0, 0.5, 3, 9), alpha = c(0.001, 0.05, 0.7),
  alternative = c("two-sided", "less", "greater"), stringsAsFactors = FALSE
)
power <- function(n, delta, alpha, alternative) {
  t <- qt(alpha / if (alternative == "two-sided") 2 else 1, n - 2, lower.tail = FALSE)
  (alternative != "less") * pt(t, n - 2, delta, lower.tail = FALSE) +
    (alternative != "greater") * pt(-t, n - 2, delta)
}
cases$power <- suppressWarnings(do.call(mapply, c(power, cases)))

# Inverse prediction, by searching for where predict.lm's limits cross y.
crossings <- function(fit, y, weight, interval = "prediction") {
  gap <- function(x, end) {
    predict(fit, data.frame(speed = x), interval = interval, level = 0.9,
            weights = weight(x))[, end] - y
  }
  sapply(c("upr", "lwr"), function(end) uniroot(gap, c(0.5, 90), end = end, tol = 1e-13)$root)
}
line <- lm(dist ~ speed, cars)
inverse <- list(
  line = crossings(line, 50, function(x) 1),
  mean_of_4 = crossings(line, 50, function(x) 4),
  line_itself = crossings(line, 50, function(x) 1, "confidence"),
  origin = crossings(lm(dist ~ 0 + speed, cars), 50, function(x) 1),
  given_weight = crossings(lm(dist ~ speed, cars, weights = speed), 50, function(x) 20),
  rule_1 = crossings(lm(dist ~ speed, cars, weights = 1 / speed), 50, function(x) 1 / x),
  rule_2 = crossings(lm(dist ~ speed, cars, weights = speed^-2), 50, function(x) x^-2),
  rule_1.5 = crossings(lm(dist ~ speed, cars, weights = speed^-1.5), 50, function(x) x^-1.5)
)
jsonlite::write_json(
  list(power = cases, inverse = lapply(inverse, unname)), "planning.json",
  digits = NA, dataframe = "columns"
)
