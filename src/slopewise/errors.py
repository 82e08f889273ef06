"""Refusals and warnings, and the checks of options that every layer shares."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from slopewise.advice import Option, Spelling, worded

# Far enough out, SciPy's quantiles are wrong.
SMALLEST_PROBABILITY = 1e-50


class SlopewiseError(ValueError):
    """A refusal. The message names the cause and the remedy.

    Examples
    --------
    >>> import slopewise as sw
    >>> try:
    ...     sw.fit(x=[1, 2, 3], y=[2, 4, 7], lags=1)
    ... except sw.SlopewiseError as refusal:
    ...     print(*refusal.advice)
    std_errors='hac'
    """

    def __init__(self, *words: str | Option) -> None:
        super().__init__(worded(words))
        self.words = words

    @property
    def advice(self) -> list[Option]:
        """The options that the message advises, for a front end to offer."""
        return [word for word in self.words if isinstance(word, Option)]

    def message(self, spell: Spelling = str) -> str:
        """The message, with each option written as ``spell`` writes it.

        Parameters
        ----------
        spell
            How to write each option that is advised. By default it is written as in Python.

        Returns
        -------
        str
            The message.
        """
        return worded(self.words, spell)


class MissingAttributeError(SlopewiseError, AttributeError):
    """A refusal of an attribute that this result lacks, such as the slope of several terms."""


class OptionError(SlopewiseError):
    """A refusal of the call, whatever the data.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.Estimate(1.0, 0.5, 9).interval(level=95)
    Traceback (most recent call last):
    slopewise.errors.OptionError: level must lie between 0 and 1, not 95. For 95%, give 0.95.
    """


class SlopewiseWarning(UserWarning):
    """The result is right for the data as given, but the data may not be what was meant.

    Examples
    --------
    >>> import warnings
    >>> import slopewise as sw
    >>> with warnings.catch_warnings(action="ignore", category=sw.SlopewiseWarning):
    ...     len(sw.correlation_matrix(sw.example("penguins")))
    10
    """


def listed(names: Iterable[object], joiner: str = "and", limit: int = 20) -> str:
    """Quote names as a sentence would list them.

    >>> listed(["a", "b", "c"], "or")
    "'a', 'b' or 'c'"
    """
    quoted = [repr(name) for name in names]
    if len(quoted) > limit:
        quoted[limit:] = [f"{len(quoted) - limit:,} more"]
    if len(quoted) < 2:
        return "".join(quoted)
    return f"{', '.join(quoted[:-1])} {joiner} {quoted[-1]}"


def require_choice(name: str, value: object, choices: Any) -> None:
    """Refuse a value that is not a member of the ``Literal`` type ``choices``."""
    allowed = choices.__args__
    if not isinstance(value, str) or value not in allowed:
        raise OptionError(f"{name} must be {listed(allowed, 'or')}, not {value!r}.")


def require_finite(name: str, value: object) -> None:
    if not (isinstance(value, (float, int, Real)) and math.isfinite(value)):
        raise OptionError(f"{name} must be a finite number, not {value!r}.")


def require_positive(name: str, value: float) -> None:
    require_finite(name, value)
    if value <= 0:
        raise OptionError(f"{name} must be greater than 0, not {value!r}.")


def require_probability(name: str, value: float) -> None:
    require_finite(name, value)
    if not 0 < value < 1:
        hint = f" For {value:g}%, give {value / 100:g}." if 1 < value < 100 else ""
        raise OptionError(f"{name} must lie between 0 and 1, not {value!r}.{hint}")
    if value < SMALLEST_PROBABILITY:
        raise OptionError(f"{name} is {value:g}, and the limit is {SMALLEST_PROBABILITY:g}.")


def require_correlation(name: str, value: float) -> None:
    require_finite(name, value)
    if not -1 < value < 1:
        raise OptionError(f"{name} must lie strictly between -1 and 1, not {value!r}.")


def require_count(name: str, value: int, least: int = 1) -> None:
    if not (isinstance(value, int | Integral) and value >= least):
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def first_line(error: BaseException) -> str:
    """The gist of a library's message."""
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
