# Writes fits.json. Run from this folder: Rscript fits.R
record <- function(data, formula, at, weights = NULL) {
  frame <- get(data)
  frame$w <- if (is.null(weights)) 1 else frame[[weights]]
  fit <- lm(formula, frame, weights = w)
  s <- summary(fit)
  mean <- predict(fit, at, interval = "confidence", level = 0.9, se.fit = TRUE)
  list(
    data = data, weights = weights, at = lapply(at, I),
    coefficients = unname(cbind(s$coefficients, confint(fit))),
    vcov = unname(vcov(fit)), sigma = s$sigma, r_squared = s$r.squared,
    adj_r_squared = s$adj.r.squared, f = s$fstatistic[["value"]], aic = AIC(fit), bic = BIC(fit),
    fitted = unname(fitted(fit)), residuals = unname(residuals(fit)),
    mean = unname(cbind(mean$fit, mean$se.fit)),
    new = unname(predict(fit, at, interval = "prediction", level = 0.9, weights = 2))
  )
}
speeds <- data.frame(speed = c(4, 15.5, 30))
sizes <- data.frame(Girth = c(10, 25), Height = c(70, 80))
fits <- list(
  line = record("cars", dist ~ speed, speeds),
  cubic = record("cars", dist ~ speed + I(speed^2) + I(speed^3), speeds),
  origin = record("cars", dist ~ 0 + speed, speeds),
  origin_quadratic = record("cars", dist ~ 0 + speed + I(speed^2), speeds),
  mean = record("cars", dist ~ 1, speeds[1, , drop = FALSE]),
  plane = record("trees", Volume ~ Girth + Height, sizes),
  weighted = record("trees", Volume ~ Girth, sizes["Girth"], "Height"),
  weighted_origin = record("trees", Volume ~ 0 + Girth + Height, sizes, "Height"),
  logs = record("trees", log(Volume) ~ log(Girth) + sqrt(Height), sizes),
  interaction = record("trees", Volume ~ Girth * Height, sizes)
)
jsonlite::write_json(fits, "fits.json", digits = NA, auto_unbox = TRUE, null = "null")
