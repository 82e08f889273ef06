# Writes the bundled data sets from R's `datasets` package. Run from the repository's root.
for (name in c("trees", "cars", "anscombe")) {
  path <- file.path("src/slopewise/data/examples", paste0(name, ".csv"))
  write.csv(get(name), path, row.names = FALSE, quote = FALSE)
}
