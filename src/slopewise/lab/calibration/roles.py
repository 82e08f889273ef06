"""What each row of a run is, from the ways in which instruments spell that."""

import re
from collections.abc import Mapping

import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, listed, require_choice
from slopewise.numerics.arrays import Booleans
from slopewise.sources.names import folded
from slopewise.typing import Role

# Each is matched against the words of a label, without its digits. The first that fits decides.
_SPELLINGS: dict[Role, str] = {
    "blank": r"(?!.*(spike|fortified))(.* )?(blank|blk|blnk)( .*)?|solvent|zero( sample)?"
    r"|[ci]cb",
    "control": r"((low|mid|medium|high|lloq|dilution) )?([lmh]?qc[lmh]?|ctrl|(quality )?control)"
    r"( (sample|standard|std|low|mid|medium|high|lloq|[lmh]))?|ccv|icv|check (standard|std)",
    "standard": r"(std|standard|cal|calib|calibrator|calibrant|calibration)"
    r"( (std|standard|sample|[a-h]))?",
    "sample": r"unk|unknown|sample|unknown sample|specimen|patient|smp",
    "ignore": r"ignored?|excluded?",
}


def role_of(label: object) -> Role | None:
    """
    >>> [role_of(label) for label in ("Std 3", "QC-Low", "Extraction blanks", "Unknown", "Spike")]
    ['standard', 'control', 'blank', 'sample', None]
    """
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", str(label))  # as in CalStd
    words = " ".join(word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", folded(spaced)))
    return next((role for role, form in _SPELLINGS.items() if re.fullmatch(form, words)), None)


def roles_by_name(
    names: pl.Series | None, labels: pl.Series | None, given: Mapping[str, Role] | None, size: int
) -> pl.Series:
    """What ``given`` says of each row by its name, or null. Each key must be a name or a label."""
    if not isinstance(given, Mapping | None):
        raise OptionError(f"roles must be a dict, such as {{'Spike': 'control'}}, not {given!r}.")
    known = [
        set[str]() if cells is None else set(map(folded, _distinct(cells)))
        for cells in (names, labels)
    ]
    for key, role in (given or {}).items():
        require_choice("A role", role, Role)
        if folded(str(key)) not in known[0] | known[1]:
            raise SlopewiseError(
                f"No row has the role or the name {key!r}. Correct it in ", Option("roles"), "."
            )
    if names is None or not given:
        return pl.Series(dtype=pl.String).clear(size)
    own = {key: role for key, role in _folded(given).items() if key not in known[1]}
    found = {name: own.get(folded(name)) for name in _distinct(names)}
    return names.cast(pl.String).replace_strict(found, default=None, return_dtype=pl.String)


def roles_of(
    labels: pl.Series, given: Mapping[str, Role] | None, has_amount: Booleans
) -> pl.Series:
    """Null where a label is. ``given`` says what other labels mean, or overrules the usual."""
    own = _folded(given)
    found = {text: own.get(folded(text)) or role_of(text) for text in _distinct(labels)}
    if unknown := [text for text, role in found.items() if role is None]:
        with_amounts = _distinct(labels.filter(has_amount))
        guesses = {text: "control" if text in with_amounts else "sample" for text in unknown[:8]}
        raise SlopewiseError(
            f"{labels.name!r} has {listed(unknown, limit=8)}, which may be a standard, a blank, a "
            "control or a sample. Say which, or 'ignore', as in ",
            Option("roles", {**(given or {}), **guesses}),
            ".",
        )
    return labels.cast(pl.String).replace(found)


def _folded(given: Mapping[str, Role] | None) -> dict[str, Role]:
    return {folded(str(label)): role for label, role in (given or {}).items()}


def _distinct(cells: pl.Series) -> list[str]:
    return cells.cast(pl.String).drop_nulls().unique(maintain_order=True).to_list()
