"""Where a report's data came from, and the call that makes the report again."""

import dataclasses
from typing import NamedTuple

import numpy as np

from slopewise.regression.display.worked.figures import Question
from slopewise.regression.estimates.coefficients import sums
from slopewise.regression.estimates.prediction import points_at
from slopewise.regression.model.model import Model
from slopewise.sources.files.file_set import FileSource
from slopewise.sources.source import Source
from slopewise.spec.dataset import Dataset
from slopewise.spec.spec import PolynomialDesign
from slopewise.spec.weights import InverseX


class Provenance(NamedTuple):
    source: str
    call: str


def python_provenance(model: Model, question: Question, file_name: str) -> Provenance:
    """Data that was in memory is called ``data``, since its own name cannot be known."""
    if model.dataset is None:
        found, names = sums(model), ("mean_x", "mean_y", "ss_x", "ss_y", "scp_xy")
        figures = ", ".join(f"{name}={getattr(found, name)!r}" for name in names)
        source, fit = "summary figures", f"sw.fit_summary(n={model.n}, {figures})"
    else:
        source = model.dataset.source.description
        fit = f"sw.fit({', '.join(_fit_arguments(model, model.dataset))})"
    arguments = [repr(file_name)]
    if question.at is not None:
        at = {key.name: key.to_list() for key in points_at(model, question.at).shown}
        arguments.append(f"at={at!r}")
    if question.weights is not None:
        arguments.append(f"weights={_weights(question.weights)}")
    arguments += [f"level={question.level!r}"] * (question.level != 0.95)
    report = f"fit.report({', '.join(arguments)})"
    imports = [f"import {name}" for name in ("datetime", "zoneinfo") if f"{name}." in report]
    return Provenance(
        source, "\n".join([*imports, "import slopewise as sw", f"fit = {fit}", report])
    )


def _fit_arguments(model: Model, dataset: Dataset) -> list[str]:
    design, arguments = model.design, [_data(dataset.source)]
    if design.formula is not None:
        arguments.append(repr(design.formula))
    else:
        x = design.variables[0] if len(design.variables) == 1 else list(design.variables)
        arguments += [f"y={design.response!r}", *[f"x={x!r}"] * bool(design.variables)]
    arguments += ["intercept=False"] * (not design.intercept)
    if isinstance(design, PolynomialDesign):
        arguments.append(f"degree={len(design.terms)}")
    if isinstance(dataset.weights, InverseX):
        arguments.append(f"weights={_weights(dataset.weights)}")
    elif dataset.weights is not None:
        arguments.append(f"weights={dataset.weights_name!r}")
    if model.std_errors != "classical":
        arguments.append(f"std_errors={model.std_errors!r}")
    if model.lags is not None:
        arguments.append(f"lags={model.lags}")
    return arguments


def _data(source: Source) -> str:
    """The paths as they were typed, with any options for reading them."""
    if not (isinstance(source, FileSource) and source.paths):
        return "data"
    is_list = source.description.endswith(f" and {len(source.paths) - 1:,} more")
    paths = repr([file.name for file in source.files] if is_list else source.description)
    options = [
        f"{field.name}={value!r}"
        for field in dataclasses.fields(source.options)
        if (value := getattr(source.options, field.name)) != field.default
    ]
    return f"sw.read({paths}, {', '.join(options)})" if options else paths


def _weights(weights: object) -> str:
    if isinstance(weights, InverseX):
        return f"sw.inverse_x(power={weights.power!r})"
    return repr(np.asarray(weights).tolist())
