"""The worked solution of a fit, in the order of a textbook."""

from slopewise.regression.display.worked import estimation
from slopewise.regression.display.worked.coefficient_tests import coefficient_inference
from slopewise.regression.display.worked.figures import Figures, LineFigures, Question
from slopewise.regression.display.worked.new_points import at_new_points
from slopewise.regression.display.worked.variance import analysis_of_variance
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.document import Document
from slopewise.show.worked.steps import worked_document


def fit_solution(model: Model, question: Question, rows: FittedRows | None) -> Document:
    model.require_one_intercept("The worked solution")
    figures = LineFigures(model) if model.df_regression == 1 else Figures(model)
    if isinstance(figures, LineFigures):
        estimates = estimation.sums_of_squares(figures) + estimation.line_estimates(figures, rows)
    else:
        estimates = estimation.general_estimates(figures)
    blocks = [
        *estimation.the_model(figures, rows),
        *estimates,
        *estimation.error_variance(figures),
        *estimation.sampling_distributions(figures),
        *coefficient_inference(figures, question),
        *at_new_points(figures, question),
        *analysis_of_variance(figures, question.alpha, rows),
    ]
    return worked_document(blocks)
