"""The analysis of variance, the general linear test, R² and r."""

import math

from slopewise.regression.display.worked.figures import Figures, LineFigures
from slopewise.regression.estimates.anova import anova_table, overall_f_test
from slopewise.regression.estimates.by_hand import deviations
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import anova_grid
from slopewise.show.numbers import DIGITS, digits_to_resolve, number
from slopewise.show.worked.decisions import decision, hypotheses
from slopewise.show.worked.formula import Quantity, sqrt
from slopewise.show.worked.steps import MOST_ROWS_LISTED, Statement, Step


def analysis_of_variance(f: Figures, alpha: float, rows: FittedRows | None) -> Elements:
    if not f.model.spec.columns:
        return [Paragraph("With no predictor, there is no analysis of variance and no R².")]
    table = anova_table(f.model)
    msr = Quantity("MSR", table["ms"][0])
    steps: Elements = [Heading("The analysis of variance"), *_partition(f, msr), anova_grid(table)]
    if f.model.spec.intercept:
        steps += [*_by_row(f, rows), *_uncorrected(f)]
    if f.is_classical:
        steps += [*_f_test(f, msr, alpha), *_general_linear_test(f)]
    else:
        steps.append(
            Paragraph(
                "The expected mean squares, F = MSR/MSE and the general linear test assume "
                "constant variance, and do not apply."
            )
        )
    return [*steps, *_determination(f)]


def _partition(f: Figures, msr: Quantity) -> Elements:
    model = f.model
    about = "their mean" if model.spec.intercept else "0"
    total, explained = ("(Yᵢ − Ȳ)²", "(Ŷᵢ − Ȳ)²") if model.spec.intercept else ("Yᵢ²", "Ŷᵢ²")
    regression, error = _degrees(model)
    both = Quantity("n − 1" if model.spec.intercept else "n", model.n - model.spec.intercept)
    return [
        Paragraph(
            f"The variation of the Yᵢ about {about} splits into what the regression explains and "
            "what it leaves, and so do the degrees of freedom."
        ),
        Step(f.ssto, f.total(total)),
        Step(f.ssr, f.b[-1] ** 2 * f.ss_x if isinstance(f, LineFigures) else f.total(explained)),
        Step(f.ssto, f.ssr + f.sse),
        Step(both, regression + error),
        Step(msr, f.ssr / regression),
    ]


def _by_row(f: Figures, rows: FittedRows | None) -> Elements:
    if rows is None or not rows.dataset.table.is_local or f.model.n > MOST_ROWS_LISTED:
        return []
    positions, *figures = deviations(rows).tolist()
    names = "Yᵢ", "Ŷᵢ", "Yᵢ − Ȳ", "Ŷᵢ − Ȳ", "Yᵢ − Ŷᵢ"
    size, spread = max(map(abs, figures[0])), max(map(abs, figures[2]))
    digits = [digits_to_resolve(size, spread / 100)] * 2 + [DIGITS] * 3
    columns = {"Row": [f"{row:.0f}" for row in positions]}
    columns |= {
        n: [number(v, d) for v in own] for n, own, d in zip(names, figures, digits, strict=True)
    }
    weighted = "weighted " * f.model.is_weighted
    return [
        Paragraph(f"Each row splits likewise. The {weighted}squares sum to SSTO, SSR and SSE."),
        Statement("Yᵢ − Ȳ = (Ŷᵢ − Ȳ) + (Yᵢ − Ŷᵢ)"),
        Grid.of(dict(columns)),
    ]


def _uncorrected(f: Figures) -> Elements:
    correction = "(Σwᵢ)·Ȳ²" if f.model.is_weighted else "n·Ȳ²"
    return [
        Paragraph("Some programs measure the total from 0, and so add a row for the mean."),
        Statement(f"SSTOU = {f.total('Yᵢ²')} = SSTO + {correction}"),
        anova_grid(anova_table(f.model, uncorrected=True)),
    ]


def _f_test(f: Figures, msr: Quantity, alpha: float) -> Elements:
    spec, test = f.model.spec, overall_f_test(f.model)
    statistic = Quantity("F*", test.statistic)
    if isinstance(f, LineFigures):
        excess, null = f"β₁²·{f.ss_x.name}", hypotheses("β₁", 0)
        claim = f"{spec.response} is linearly related to {spec.columns[0]}"
        t = Quantity("t*", f.model.coefficient(-1).test().statistic)
        square: Elements = [
            Paragraph("With one term this is the two-sided t test of β₁ = 0 over again."),
            Step(statistic, t**2),
        ]
    else:
        excess = '  "a term that is 0 only under"  H₀'
        dots = " = …" if f.model.df_regression > 2 else ""
        null = Statement(f'H₀: β₁{dots} = β{f.indexes[-1]} = 0  "against"  Hₐ:  "not all are 0"')
        claim, square = f"{spec.response} is related to at least one of the terms", []
    return [
        Heading("The F test"),
        Statement("E{MSE} = σ²"),
        Statement(f"E{{MSR}} = σ² + {excess}"),
        Paragraph("Under H₀ both mean squares estimate σ². Otherwise MSR tends to be the larger."),
        null,
        Step(statistic, msr / f.mse),
        *decision(test, statistic, alpha, claim),
        *square,
    ]


def _general_linear_test(f: Figures) -> Elements:
    model = f.model
    reduced, full = Quantity("SSE(R)", model.ssto), Quantity("SSE(F)", model.sse)
    df_reduced = Quantity("df_R", model.n - model.spec.intercept)
    df_full = Quantity("df_F", model.df_error)
    statistic = Quantity("F*", overall_f_test(model).statistic)
    return [
        Heading("The general linear test"),
        Paragraph(
            "The same F compares the full model (F) with the reduced one (R) that H₀ leaves, "
            f"Yᵢ = {'β₀ + εᵢ' if model.spec.intercept else 'εᵢ'}, "
            "whose error sum of squares is SSTO."
        ),
        Step(reduced, f.ssto),
        Step(full, f.sse),
        Step(statistic, ((reduced - full) / (df_reduced - df_full)) / (full / df_full)),
    ]


def _determination(f: Figures) -> Elements:
    model = f.model
    if not model.spec.intercept:
        return [
            Heading("R²"),
            Paragraph(
                "Without an intercept, R² and r are undefined. The share of ΣY² explained is:"
            ),
            Step(_share("R₀²", model.r_squared_uncentered), f.ssr / f.ssto),
        ]
    r_squared = _share("R²", model.r_squared)
    steps: Elements = [
        Heading("R² and r" if isinstance(f, LineFigures) else "R²"),
        Step(r_squared, f.ssr / f.ssto),
    ]
    if isinstance(f, LineFigures):
        steps.append(Step(_share("r", model.r), f.scp / sqrt(f.ss_x * f.ss_y)))
    if math.isnan(model.r_squared):
        return steps
    meaning = (
        f"R² is the share of the variation in {model.spec.response} that the regression explains"
        + (", and r is its root with the sign of the slope" if isinstance(f, LineFigures) else "")
        + ". A high R² shows neither that the model is right nor that it predicts closely enough."
    )
    return [*steps, Paragraph(meaning)]


def _degrees(model: Model) -> tuple[Quantity, Quantity]:
    return Quantity("df_reg", model.df_regression), Quantity("df_err", model.df_error)


def _share(name: str, value: float) -> Quantity:
    """R² or r, with the digits that it takes not to look like exactly 1."""
    is_close = abs(value) > 0.999
    return Quantity(name, value, digits_to_resolve(value, 1 - abs(value)) if is_close else DIGITS)
