"""What each row of a run is, from the ways in which instruments spell that."""

import re
from collections.abc import Mapping

import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, listed, require_choice
from slopewise.sources.names import folded
from slopewise.typing import Role

# Each is matched against the words of a label, without its digits. The first that fits decides.
_SPELLINGS: dict[Role, str] = {
    "blank": r"(?!.*(spike|fortified))(.* )?(blank|blk|blnk)( .*)?|solvent|zero( sample)?",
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
    words = " ".join(
        word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", folded(str(label)))
    )
    return next((role for role, form in _SPELLINGS.items() if re.fullmatch(form, words)), None)


def roles_of(labels: pl.Series, given: Mapping[str, Role] | None) -> pl.Series:
    """Null where a label is. ``given`` says what other labels mean, or overrules the usual."""
    if not isinstance(given, Mapping | None):
        raise OptionError(f"roles must be a dict, such as {{'Spike': 'control'}}, not {given!r}.")
    for role in (given or {}).values():
        require_choice("A role", role, Role)
    own = {folded(str(label)): role for label, role in (given or {}).items()}
    texts = labels.cast(pl.String)
    found = {
        t: own.get(folded(t)) or role_of(t) for t in texts.drop_nulls().unique(maintain_order=True)
    }
    if unknown := [text for text, role in found.items() if role is None]:
        raise SlopewiseError(
            f"{labels.name!r} has {listed(unknown, limit=8)}, which may be a standard, a blank, a "
            "control or a sample. Say which, or 'ignore', as in ",
            Option("roles", {**(given or {}), **dict.fromkeys(unknown[:8], "control")}),
            ".",
        )
    return texts.replace(found)
