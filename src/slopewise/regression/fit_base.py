"""What the topics of ``Fit`` are built on."""

from slopewise.regression.model.model import Model


class FitBase:
    """A read-only view of a model. Each subclass gives ``Fit`` the methods of one topic."""

    __slots__ = ("_model",)

    def __init__(self, model: Model) -> None:
        self._model = model
