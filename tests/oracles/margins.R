# Writes margins.json. Run from this folder: Rscript margins.R
cars <- transform(mtcars[c("mpg", "wt", "hp")],
                  a = paste0("c", mtcars$cyl), b = paste0("t", mtcars$am), v = paste0("v", mtcars$vs))
formulas <- c(
  "mpg ~ a:wt + b:wt", "mpg ~ wt + a:wt + b:wt", "mpg ~ a + a:b", "mpg ~ 0 + a + b",
  "mpg ~ 0 + a:b", "mpg ~ 0 + a:wt + b:wt", "mpg ~ a:wt + b:hp", "mpg ~ b + b:v + b:wt",
  "mpg ~ a:wt + b:wt + v:wt", "mpg ~ b:wt + b:v:wt", "mpg ~ b * v * wt", "mpg ~ a + wt:hp + b:wt:hp"
)
record <- function(formula) unname(summary(lm(as.formula(formula), cars))$coefficients[, 1:2])
found <- list(cars = as.list(cars), formulas = sapply(formulas, record, simplify = FALSE))
writeLines(jsonlite::toJSON(found, digits = NA), "margins.json")
