"""The values that options may take. Each type checks its option, and lists its choices."""

import os
from typing import Literal

Alternative = Literal["two-sided", "less", "greater"]
Family = Literal["bonferroni", "working-hotelling", "scheffe"]
Adjustment = Literal["holm", "bh", "bonferroni"]
PairAdjustment = Literal["tukey", "holm", "bh", "bonferroni"]
IntervalMethod = Literal["fisher", "jackknife"]
StdErrors = Literal["classical", "hc1", "hc3", "hac"]
CoefficientFamily = Literal["bonferroni"]
MeanFamily = Literal["bonferroni", "working-hotelling"]
PredictionFamily = Literal["bonferroni", "scheffe"]
InverseMethod = Literal["inversion", "wald"]
DetectionMethod = Literal["din", "iso", "band", "ich"]
ComparisonMethod = Literal["passing-bablok", "deming", "weighted-deming"]
DifferenceScale = Literal["difference", "percent"]
Role = Literal["standard", "blank", "control", "sample", "ignore"]
Method = Literal["pearson", "spearman", "kendall"]
TestMethod = Literal["exact", "asymptotic"]
Divisor = Literal["n-1", "n"]
Errors = Literal["normal", "heavy-tailed", "skewed", "unequal-variance", "autocorrelated"]
Example = Literal["trees", "cars", "anscombe", "penguins"]
PlotKind = Literal[
    "fit",
    "diagnostics",
    "residuals",
    "normal",
    "scale-location",
    "leverage",
    "order",
    "region",
    "box-cox",
    "added-variable",
    "effect",
]
Limits = Literal["confidence", "band", "prediction"]
ExportFormat = Literal["json", "csv", "parquet"]

PathLike = str | os.PathLike[str]
