site_name: Slopewise
site_description: Exact inference in linear regression and correlation
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
  omitted_files: warn
hooks:
  - scripts/manual/commands.py
plugins:
  - search
  - mkdocstrings:
      custom_templates: scripts/manual
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            filters: ["!^_"]
            inherited_members: true
            members_order: alphabetical
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
nav:
  - Start:
      - index.md
      - app.md
      - data.md
      - switching.md
  - Study or teach:
      - fitting.md
      - checks.md
      - correlation.md
      - showing.md
      - planning.md
  - Analyse data:
      - formulas.md
      - several.md
      - standard-errors.md
      - groups.md
      - scale.md
  - Work in a laboratory:
      - calibration.md
      - methods.md
      - stability.md
      - estimators.md
  - Look up:
      - reference/fitting.md
      - reference/fit.md
      - reference/correlation.md
      - reference/laboratory.md
      - reference/planning.md
      - reference/results.md
      - reference/data.md
      - reference/commands.md
  - Judge it:
      - conventions.md
      - accuracy.md
      - speed.md
      - limits.md
  - architecture.md
