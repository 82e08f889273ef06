"""From the model to the estimates and their standard errors."""

import functools
import operator

from slopewise.regression.display.summary import equation, notes, rows_used
from slopewise.regression.display.worked.figures import Figures, LineFigures
from slopewise.regression.estimates.by_hand import slope_weights
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import DIGITS, aligned
from slopewise.show.worked.formula import Quantity, sqrt
from slopewise.show.worked.steps import MOST_ROWS_LISTED, Statement, Step


def the_model(f: Figures, rows: FittedRows | None) -> Elements:
    model, spec = f.model, f.model.spec
    slopes = f.indexes[spec.intercept :]
    names = ["X"] if len(slopes) == 1 else [f"X{index}" for index in slopes]
    roles = [f"{name} is {term}" for name, term in zip(names, spec.columns, strict=True)]
    terms = [f"β{index}Xᵢ{index if len(slopes) > 1 else ''}" for index in slopes]
    terms = terms if len(terms) <= 3 else [terms[0], "…", terms[-1]]
    mean = " + ".join(["β₀", *terms] if spec.intercept else terms)
    variance = "σ²/wᵢ" if model.is_weighted else "σ²"
    errors = f'  "with independent"  εᵢ ~ N(0, {variance})' if f.is_classical else ""
    return [
        Heading("The model"),
        Paragraph(f"{', '.join([f'Y is {spec.response}', *roles])}. {rows_used(model)}"),
        Statement(f"Yᵢ = {mean} + εᵢ{errors}"),
        *notes(model, rows),
    ]


def sums_of_squares(f: LineFigures) -> Elements:
    heading = Heading("The sums of squares")
    raw = [f.sum_x, f.sum_y, f.sum_xx, f.sum_yy, f.sum_xy]
    if not f.model.spec.intercept:
        about = Paragraph(
            "A line through the origin needs only the raw sums, with no mean taken off."
        )
        return [heading, about, *map(Step, [f.n, *raw[2:]])]
    definitions = [
        Step(f.ss_x, f.total("(Xᵢ − X̄)²")),
        Step(f.ss_y, f.total("(Yᵢ − Ȳ)²")),
        Step(f.scp, f.total("(Xᵢ − X̄)(Yᵢ − Ȳ)")),
    ]
    means = [Step(f.mean_x, f.sum_x / f.weight), Step(f.mean_y, f.sum_y / f.weight)]
    shortcuts = [
        Step(f.ss_x, f.sum_xx - f.sum_x**2 / f.weight),
        Step(f.ss_y, f.sum_yy - f.sum_y**2 / f.weight),
        Step(f.scp, f.sum_xy - f.sum_x * f.sum_y / f.weight),
    ]
    # Far from 0 the shortcuts subtract huge sums that agree in all but their last digits.
    can_be_followed = all((step.digits() or 99) <= 12 for step in shortcuts)
    by_hand: Elements = [Paragraph("By hand, they come from the totals:"), *shortcuts]
    return [
        heading,
        *map(Step, dict.fromkeys([f.n, f.weight, *raw[: 5 if can_be_followed else 2]])),
        *means,
        Paragraph("About these means, the sums of squares and of cross-products are:"),
        *definitions,
        *(by_hand if can_be_followed else []),
    ]


def line_estimates(f: LineFigures, rows: FittedRows | None) -> Elements:
    slope = f.b[-1]
    intercept = [Step(f.b[0], f.mean_y - slope * f.mean_x)] if f.model.spec.intercept else []
    return [
        Heading("The least-squares line"),
        Step(slope, f.scp / f.ss_x),
        *intercept,
        Paragraph(f"The fitted line is {equation(f.model)}."),
        *_slope_as_a_sum(f, rows),
    ]


def general_estimates(f: Figures) -> Elements:
    heading = Heading("The least-squares estimates")
    if not f.model.spec.columns:
        mean = f"{f.total('Yᵢ')} / {'Σwᵢ' if f.model.is_weighted else 'n'}"
        return [
            heading,
            Paragraph("With no predictor, the estimate is the mean."),
            Step(f.b[0], mean),
        ]
    w = "W·" if f.model.is_weighted else ""
    return [
        heading,
        Paragraph(
            "The steps through SS_X and the kᵢ are for a straight line, and do not apply. With "
            "several terms the estimates solve the normal equations, in which the matrix X has "
            "a column for each coefficient"
            + (" and W has the weights on its diagonal." if w else ".")
        ),
        Statement(f"b = (X′{w}X)⁻¹X′{w}Y"),
        *map(Step, f.b),
        Paragraph(f"The fitted equation is {equation(f.model)}."),
    ]


def error_variance(f: Figures) -> Elements:
    used = {1: "Estimating one coefficient uses up one degree"}.get(
        f.model.p, f"Estimating {f.model.p} coefficients uses up {f.model.p} degrees"
    )
    shortcut = [Step(f.sse, f.ss_y - f.b[-1] * f.scp)] if isinstance(f, LineFigures) else []
    return [
        Heading("The error variance"),
        Step(f.sse, f.total("(Yᵢ − Ŷᵢ)²")),
        *(step for step in shortcut if step.digits()),
        Paragraph(f"{used} of freedom.", " MSE is then unbiased for σ²." if f.is_classical else ""),
        Step(f.mse, f.sse / f.df_error),
        Step(Quantity("s", f.model.sigma), sqrt(f.mse)),
    ]


def sampling_distributions(f: Figures) -> Elements:
    heading, last = Heading("The sampling distributions"), f.indexes[-1]
    if not f.is_classical:
        why = Paragraph(
            "The formulas in MSE assume independent errors of constant variance, and do not "
            f"apply. These standard errors ({f.model.errors_name}) come from the residuals "
            f"themselves, and t({f.model.coefficient(-1).df:.10g}) is an approximation for their "
            "ratios."
        )
        return [heading, why, *map(Step, f.errors)]
    distributions, errors = _line_errors(f) if isinstance(f, LineFigures) else _general_errors(f)
    df, gap = f"n − {f.model.p}", f"(b{last} − β{last})"
    return [
        heading,
        Paragraph("Each estimate is a linear combination of the normal Yᵢ, and so is normal too."),
        *distributions,
        Paragraph("With MSE in place of the unknown σ², these give the standard errors."),
        *errors,
        Paragraph(
            f"If σ were known, {gap} / σ{{b{last}}} would be a standard normal z. But s varies "
            f"from sample to sample as well: SSE/σ² follows χ²({df}), independently of b{last}. "
            "A z divided by the root of an independent χ² over its degrees of freedom is "
            "Student's t, whose heavier tails pay for having estimated σ."
        ),
        Statement(f"{gap} / s{{b{last}}} ~ t({df}) = t({f.model.df_error})"),
    ]


def _line_errors(f: LineFigures) -> tuple[Elements, Elements]:
    distributions: Elements = [Statement(f"b₁ ~ N(β₁, σ² / {f.ss_x.name})")]
    errors: Elements = [Step(f.errors[-1], sqrt(f.mse / f.ss_x))]
    if f.model.spec.intercept:
        factor = f.variance_factor(None)
        distributions.append(Statement(f"b₀ ~ N(β₀, σ²·({factor.written().text}))"))
        errors.append(Step(f.errors[0], sqrt(f.mse * factor)))
    return distributions, errors


def _general_errors(f: Figures) -> tuple[Elements, Elements]:
    if f.model.spec.columns:
        w = "W·" if f.model.is_weighted else ""
        return [Statement(f"b ~ N(β, σ²(X′{w}X)⁻¹)")], list(map(Step, f.errors))
    weight = Quantity("Σwᵢ", float(f.model.moments.total_weight[0])) if f.model.is_weighted else f.n
    return [Statement(f"b₀ ~ N(β₀, σ² / {weight.name})")], [Step(f.errors[0], sqrt(f.mse / weight))]


def _slope_as_a_sum(f: LineFigures, rows: FittedRows | None) -> Elements:
    model = f.model
    distance = "(Xᵢ − X̄)" if model.spec.intercept else "Xᵢ"
    steps: Elements = [
        Paragraph("The slope is also a linear combination of the Yᵢ, with weights fixed by X."),
        Statement(f"kᵢ = {'wᵢ' if model.is_weighted else ''}{distance} / {f.ss_x.name}"),
    ]
    if rows is not None and rows.dataset.table.is_local and model.n <= MOST_ROWS_LISTED:
        steps.append(_weights_grid(f, rows))
    squares = "Σ(kᵢ² / wᵢ)" if model.is_weighted else "Σkᵢ²"
    return [
        *steps,
        Step(f.b[-1], "ΣkᵢYᵢ"),
        Paragraph("These sums make the slope unbiased, and the last gives its variance over σ²."),
        *([Statement("Σkᵢ = 0")] if model.spec.intercept else []),
        Statement("ΣkᵢXᵢ = 1"),
        Step(Quantity(squares, 1 / f.ss_x.value), 1 / f.ss_x),
    ]


def _weights_grid(f: LineFigures, rows: FittedRows) -> Grid:
    terms = slope_weights(rows)
    products = (Quantity("k", k) * Quantity("Y", y) for k, y in zip(terms.k, terms.y, strict=True))
    digits = Step(f.b[-1], functools.reduce(operator.add, products)).digits() or DIGITS
    given = {"wᵢ": terms.w} if f.model.is_weighted else {}
    given |= {"Xᵢ": terms.x, "Yᵢ": terms.y}
    return Grid.of(
        {
            "Row": [f"{row:.0f}" for row in terms.rows],
            **{name: aligned(values.tolist(), max(digits, 10)) for name, values in given.items()},
            "kᵢ": aligned(terms.k.tolist(), digits),
            "kᵢYᵢ": aligned(terms.ky.tolist(), digits),
        }
    )
