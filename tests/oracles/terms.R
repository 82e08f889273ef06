# Writes terms.json. Run from this folder: Rscript terms.R
# The data are R's mtcars and warpbreaks, carData's Prestige, and the bundled penguins.
suppressMessages({ library(car); library(emmeans); library(sandwich) })
penguins <- na.omit(read.csv("../../src/slopewise/sources/examples/penguins.csv", na.strings = ""))
sets <- list(
  cars = mtcars[c("mpg", "wt", "hp", "cyl", "am", "carb", "qsec")],
  breaks = transform(warpbreaks, tension = as.character(tension), wool = as.character(wool))[-c(1, 2, 30), ],
  prestige = transform(na.omit(Prestige), type = as.character(type)),
  penguins = penguins
)
for (name in names(sets)) {
  n <- nrow(sets[[name]])
  sets[[name]]$w <- 1 + (seq_len(n) * 7) %% 5 / 2
  sets[[name]]$site <- floor(sqrt((seq_len(n) * 13) %% 144))
}
models <- list(
  list(data = "cars", formula = "mpg ~ wt * factor(cyl) + hp", by = "cyl", along = "wt"),
  list(data = "breaks", formula = "breaks ~ wool * tension", by = "tension"),
  list(data = "prestige", formula = "prestige ~ log(income) + education * type + women + I(women^2)",
       by = "type", along = "education"),
  list(data = "penguins", formula = "mass ~ flipper * species + sex * species + island",
       by = "species", along = "flipper")
)
plain <- function(table) unname(as.matrix(table))

record <- function(model, weighted, errors) {
  data <- sets[[model$data]]
  data$used <- if (weighted) data$w else 1
  fit <- lm(as.formula(model$formula), data, weights = used)
  clusters <- length(unique(data$site))
  without <- function(site) coef(lm(as.formula(model$formula), data[data$site != site, ], weights = used))
  V <- switch(errors,
    classical = vcov(fit), hc1 = vcovHC(fit, "HC1"), hc3 = vcovHC(fit, "HC3"),
    stata = vcovCL(fit, data$site, type = "HC1"),
    jackknife = (clusters - 1) / clusters * tcrossprod(sapply(unique(data$site), without) - coef(fit)))
  df <- if (errors %in% c("stata", "jackknife")) clusters - 1 else fit$df.residual
  tests <- suppressMessages(Anova(fit, vcov. = V))
  terms <- seq_len(nrow(tests) - 1)
  means <- suppressMessages(emmeans(fit, model$by, vcov. = V, df = df, data = data))
  pairs <- summary(pairs(means))
  found <- c(model, list(
    weighted = weighted, errors = errors, std_errors = unname(sqrt(diag(V))),
    f = tests$F[terms], means = plain(summary(means)[c("emmean", "SE", "lower.CL", "upper.CL")]),
    differences = plain(pairs[c("estimate", "SE", "t.ratio")]), tukey = pairs$p.value,
    holm = plain(summary(pairs(means), adjust = "holm", infer = TRUE)[c("p.value", "lower.CL", "upper.CL")])))
  if (!is.null(model$along)) {
    slopes <- summary(emtrends(fit, model$by, model$along, vcov. = V, df = df, data = data), infer = TRUE)
    found$slopes <- plain(slopes[c(2, 3, 7, 8, 5, 6)])
  }
  if (errors == "classical") {
    found$type_2 <- plain(Anova(fit)[terms, c("Df", "Sum Sq", "F value", "Pr(>F)")])
    found$type_1 <- plain(anova(fit)[terms, c("Df", "Sum Sq", "F value", "Pr(>F)")])
    found$vif <- unname(suppressMessages(vif(fit))[, 1])
    found$press <- sum((weighted.residuals(fit) / (1 - hatvalues(fit)))^2)
  }
  found
}
fits <- list()
for (model in models) for (weighted in c(FALSE, TRUE))
  for (errors in c("classical", "hc1", "hc3", "stata", "jackknife"))
    fits[[length(fits) + 1]] <- record(model, weighted, errors)

spellings <- c(
  "mpg ~ as.factor(cyl) + factor(am)", "mpg ~ . - carb - w - site", "mpg ~ (wt + hp + qsec)^2",
  "mpg ~ (wt + hp + factor(am))^3 - wt:hp:factor(am)", "mpg ~ wt * I(hp > 150)", "mpg ~ wt:I(hp > 150)",
  "mpg ~ 0 + I(hp >= 110) + wt", "mpg ~ factor(cyl):factor(am)", "mpg ~ wt + wt:factor(cyl):factor(am)",
  "mpg ~ wt * hp:qsec",
  "I(mpg - qsec) ~ I((mpg + qsec)/2)", "mpg ~ relevel(factor(cyl), ref = '8') + sin(2 * pi * wt)",
  "mpg ~ -1 + (wt + hp) * (wt + qsec)")
spellings <- sapply(spellings, simplify = FALSE, function(formula) {
  fit <- lm(as.formula(formula), sets$cars)
  list(fitted = unname(fitted(fit)), df = fit$df.residual, terms = length(labels(terms(fit))))
})
stored <- lapply(sets[names(sets) != "penguins"], as.list)
writeLines(jsonlite::toJSON(list(sets = stored, fits = fits, spellings = spellings), digits = I(15), auto_unbox = TRUE),
           "terms.json")
