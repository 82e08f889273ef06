"""A chapter of exercises on one data set."""

import slopewise as sw

fit = sw.fit(sw.example("cars"), y="dist", x="speed")
print(fit)
print(fit.slope.interval(level=0.9), fit.slope.test(null=3, alternative="greater"), sep="\n")
print(fit.mean_response(20, level=0.9), fit.predict(20, level=0.9), fit.predict(20, m=3), sep="\n")
print(fit.band(20, level=0.9), fit.anova(uncorrected=True), fit.lack_of_fit(), sep="\n")
print("Power to detect a slope of 4.5:", sw.slope_power(slope=4.5, null=3, sigma=15, x=fit))
print(fit.explain(at=20, null=3, alternative="greater", level=0.9))
fit.report("exercises.html", at=20, level=0.9)
