# Writes diagnostics.json. Run from this folder: Rscript diagnostics.R
suppressMessages({library(lmtest); library(sandwich); library(car); library(nortest)})
set.seed(1)
long <- data.frame(x = round(runif(150, 1, 9), 2), w = round(runif(150, 0.5, 4), 1))
long$y <- round(exp(1 + long$x / 5 + as.numeric(arima.sim(list(ar = 0.2), 150, sd = 0.2))), 3)
sets <- list(trees = trees, cars = cars, long = long)

record <- function(data, y, x, weights = NULL, intercept = TRUE) {
  frame <- sets[[data]]
  frame$weight <- if (is.null(weights)) 1 else frame[[weights]]
  formula <- reformulate(x, y, intercept)
  environment(formula) <- environment()
  fit <- lm(formula, frame, weights = weight)
  # lmtest takes no weights here, so it gets the equivalent unweighted problem.
  root <- sqrt(frame$weight)
  plain <- lm(I(frame[[y]] * root) ~ 0 + I(model.matrix(fit) * root))
  terms <- reformulate(x)
  dw <- sapply(c("greater", "two.sided", "less"), \(side) dwtest(plain, alternative = side, iterations = 100)$p.value)
  koenker <- bptest(plain, terms, data = frame)
  original <- ncvTest(fit, terms, data = frame)
  outlier <- outlierTest(fit, cutoff = Inf, n.max = 1)
  normal <- sf.test(weighted.residuals(fit))
  power <- optimize(\(l) deviance(refit(fit, bcPower(frame[[y]], l, TRUE), frame$weight)), c(-3, 3), tol = 1e-10)
  list(
    data = data, y = y, x = I(x), weights = weights, intercept = intercept,
    rows = unname(cbind(rstandard(fit), rstudent(fit), hatvalues(fit), cooks.distance(fit), dffits(fit), dfbetas(fit))),
    hc3 = unname(vcovHC(fit, "HC3")),
    hac = unname(NeweyWest(fit, lag = floor(4 * (nrow(frame) / 100)^(2 / 9)), prewhite = FALSE)),
    wald = linearHypothesis(fit, paste(x, "= 0"), vcov. = vcovHC(fit, "HC3"))$F[2],
    koenker = c(koenker$statistic[[1]], koenker$p.value[[1]]), original = c(original$ChiSquare, original$p),
    dw = c(dwtest(plain)$statistic[[1]], unname(dw)),
    normal = c(normal$statistic[[1]], normal$p.value),
    outlier = c(outlier$rstudent[[1]], min(outlier$bonf.p[[1]], 1, na.rm = TRUE)),
    power = power$minimum,
    profile = if (is.null(weights)) MASS::boxcox(lm(formula, frame, y = TRUE), c(-1, 0, 0.5, 2), plotit = FALSE)$y,
    quadratic = if (length(x) == 1) anova(fit, update(fit, paste0(". ~ . + I(", x, "^2)")))$F[2],
    lack_of_fit = if (length(x) == 1) anova(fit, update(fit, paste0(". ~ factor(", x, ")")))$F[2]
  )
}
refit <- function(fit, y, w) lm(y ~ 0 + model.matrix(fit), weights = w)

fits <- list(
  trees = record("trees", "Girth", "Volume"),
  cars = record("cars", "dist", "speed"),
  plane = record("trees", "Volume", c("Girth", "Height")),
  weighted = record("trees", "Volume", "Girth", "Height"),
  origin = record("cars", "dist", "speed", intercept = FALSE),
  long = record("long", "y", "x"),
  long_weighted = record("long", "y", "x", "w")
)

breaks <- transform(warpbreaks, x = round(runif(54, 0, 10), 1))
formulas <- c("breaks ~ x * tension", "breaks ~ 0 + wool + tension", "breaks ~ wool * tension",
              "breaks ~ wool + x:wool", "breaks ~ x:wool", "sqrt(breaks) ~ scale(x) + I(x^2 + 1)")
breaks$tension <- as.character(breaks$tension)
coefficients <- lapply(setNames(nm = formulas), \(f) unname(summary(lm(as.formula(f), breaks))$coefficients))

lines <- function(w) {
  one <- lm(breaks ~ x, breaks, weights = w)
  parallel <- update(one, . ~ . + tension)
  own <- update(one, . ~ . * tension)
  pairs <- list(anova(parallel, own), anova(one, parallel), anova(one, own))
  t(sapply(pairs, \(a) unname(unlist(a[2, c("Df", "Res.Df", "F", "Pr(>F)")]))))
}
jsonlite::write_json(
  list(long = as.list(long), fits = fits, breaks = as.list(breaks), formulas = coefficients,
       lines = lines(rep(1, 54)), weighted_lines = lines(breaks$x + 1)),
  "diagnostics.json", digits = NA, auto_unbox = TRUE, null = "null"
)
