"""Find a column by the name that the user typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import polars as pl

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError, listed


def folded(name: str) -> str:
    """A name without the differences that nobody means: of case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def column_number(name: str, width: int) -> int | None:
    """The position that a name such as ``"2"`` stands for, counting columns from 1."""
    is_number = name.isascii() and name.isdigit() and len(name) < 9
    return int(name) - 1 if is_number and 1 <= int(name) <= width else None


def find_columns(
    wanted: Sequence[str], names: Sequence[str], where: str, *, by_number: bool = False
) -> list[int]:
    """``find_column`` for each name, without a search for those that are spelled exactly."""
    exact = {name: i for i, name in enumerate(names)}
    if len(exact) < len(names):
        exact = {name: exact[name] for name, count in Counter(names).items() if count == 1}
    return [exact[n] if n in exact else find_column(n, names, where, by_number) for n in wanted]


def find_column(name: str, names: Sequence[str], where: str, by_number: bool = False) -> int:
    """The position of the one column that is spelled so, or else nearly so."""
    found = [i for i, other in enumerate(names) if other == name]
    if not found:
        wanted = folded(name)
        found = [i for i, other in enumerate(names) if folded(other) == wanted]
    if len(found) == 1:
        return found[0]
    if found:
        remedy = "Rename one, or choose one by its number" if by_number else "Rename one"
        raise SlopewiseError(
            f"{name!r} is the name of columns {listed(i + 1 for i in found)} of {where}. {remedy}."
        )
    if by_number and (position := column_number(name, len(names))) is not None:
        return position
    hint: Words = (_suggestion(name, names),)
    if (call := re.fullmatch(r"\w+\((.+)\)", name)) and folded(call[1]) in map(folded, names):
        hint = " To transform a column, give a ", Option("formula"), "."
    elif len(names) > 3 and all(re.fullmatch(r"[-+\d.,]+", other) for other in names[1:]):
        hint = (" If each variable runs along a row, transpose the table.",)
    raise SlopewiseError(
        f"There is no column {name!r} in {where}.",
        *hint,
        f" The columns are {listed(map(shortened, names)) or 'none'}.",
    )


def shortened(text: str) -> str:
    """As much of a cell as a message has room for."""
    return text if len(text) <= 60 else text[:59] + "…"


def _suggestion(name: str, names: Sequence[str]) -> str:
    import difflib
    import heapq

    wanted, spellings = folded(name), {folded(other): other for other in names}
    # Comparing takes 0.1 ms a name, so only those that share the most pairs of letters are.
    pairs = {wanted[i : i + 2] for i in range(min(len(wanted), 60) - 1)}
    likely = heapq.nlargest(500, spellings, lambda other: sum(map(other.__contains__, pairs)))
    nearest = difflib.get_close_matches(wanted[:200], likely, n=1)
    nearest = nearest or [other for other in spellings if other.startswith(wanted + " ")]
    return f" Did you mean {shortened(spellings[nearest[0]])!r}?" if nearest else ""


def only(frame: pl.LazyFrame, names: Sequence[str]) -> pl.LazyFrame:
    """The columns of these names, none of which is taken for a pattern."""
    if any(name == "*" or name.startswith("^") for name in names):
        every = frame.collect_schema().names()
        return frame.select(pl.nth([every.index(name) for name in dict.fromkeys(names)]))
    return frame.select(*dict.fromkeys(names))


def names_at(names: Sequence[str], positions: Sequence[int]) -> list[str]:
    """The names of the chosen columns. Two that share one are told apart by their numbers.

    >>> names_at(["dose", "area", "area"], [0, 1, 2])
    ['dose', 'area (column 2)', 'area (column 3)']
    """
    uses = Counter(names[i] for i in set(positions))
    return [names[i] if uses[names[i]] == 1 else f"{names[i]} (column {i + 1})" for i in positions]
