"""Reading a fit backwards, from y to x."""

from slopewise.api.fit_base import FitBase


class Calibration(FitBase):
    __slots__ = ()
