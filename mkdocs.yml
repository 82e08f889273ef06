site_name: Slopewise
site_description: Exact inference in linear regression and correlation
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Tutorial: index.md
  - Guides:
      - app.md
      - data.md
      - fitting.md
      - formulas.md
      - several.md
      - checks.md
      - showing.md
      - correlation.md
      - groups.md
      - scale.md
      - calibration.md
      - methods.md
      - stability.md
      - planning.md
      - estimators.md
  - Reference:
      - library.md
      - commands.md
      - conventions.md
      - switching.md
      - accuracy.md
      - speed.md
      - limits.md
  - architecture.md
