"""A weighted calibration from an untidy workbook. Run make_data.py first."""

import slopewise as sw

standards = sw.read("assay.xlsx", sheet="Standards", missing="<LOD")
line = {"y": "Peak area", "x": "Conc (ng/mL)", "weights": sw.inverse_x(power=2)}
print(sw.compare_lines(standards, **line, by="Batch"))
curve = sw.fit(standards, **line)
print(curve)
print(curve.inverse_predict(sw.read("assay.xlsx", sheet="Unknowns")))
