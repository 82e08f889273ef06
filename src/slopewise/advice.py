"""Advice as data: an option and its value, which each front end spells its own way."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Option:
    """An argument that a refusal or a summary advises. It prints as it is typed in Python.

    Examples
    --------
    >>> import slopewise as sw
    >>> print(sw.Option("header", 3), sw.Option("weights"))
    header=3 weights=
    """

    name: str
    value: object = None
    """The value to give, or None where only the user can know it."""

    of: str | None = None
    """The method that takes the option, where several have one of that name."""
    is_method: bool = False
    """Whether Python has it as a method of the result, and not as an argument."""
    is_function: bool = False
    """Whether Python has it as a function of its own."""
    options: tuple["Option", ...] = ()
    """The further arguments of such a method."""

    def __str__(self) -> str:
        if self.is_function:
            return f"sw.{self.name}()"
        if self.is_method:
            arguments = [] if self.value is None else [repr(self.value)]
            return f".{self.name}({', '.join([*arguments, *map(str, self.options)])})"
        return f"{self.name}=" if self.value is None else f"{self.name}={self.value!r}"


Words = tuple[str | Option, ...]
"""Text in pieces, of which some are options."""

Spelling = Callable[[Option], str]
"""How a front end writes an option. Python's way is ``str``."""


def worded(words: Iterable[str | Option], spell: Spelling = str) -> str:
    return "".join(spell(word) if isinstance(word, Option) else word for word in words)


def joined(options: Iterable[Option], between: str) -> Words:
    """The options, with these words between each and the next."""
    return tuple(word for option in options for word in (between, option))[1:]
