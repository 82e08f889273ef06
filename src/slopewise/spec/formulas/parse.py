"""From the text of a formula to its terms, refusing any that would not fit what was meant."""

import itertools
import re
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.sources.names import folded
from slopewise.sources.source import Source
from slopewise.spec.formulas.expressions import columns_in
from slopewise.spec.formulas.syntax import Factor, Labels, factor_of
from slopewise.spec.formulas.tokens import Token, is_bare, tokens_of

MAX_LENGTH = 20_000
MAX_NESTING = 20
MAX_PRODUCTS = 20_000

_NOT_ARITHMETIC = {
    "**": "In a formula, x^2 and x**2 do not square x. Write I(x**2), or a*b for an interaction.",
    "/": "In a formula, a/b does not divide. Write I(a/b), or a + a:b for b nested in a.",
    "*": "In a formula, * and : form interactions of different terms. To multiply, write I(a*b).",
    "-": "In a formula, - removes a term that is there. To subtract, write I(a - b).",
    "number": "In a formula, the only bare numbers are 0 and 1, for the intercept. Use I(x + 2).",
}

Product = tuple[Factor, ...]
_Terms = dict[frozenset[Factor], Product]  # in order, each as it was first written


class ParsedFormula(NamedTuple):
    response: Factor
    terms: list[Product]
    intercept: bool


def parse_formula(text: str, source: Source, reserved: Sequence[str] = ()) -> ParsedFormula:
    """A dot stands for every column but the response's and the ``reserved`` ones."""
    tokens = _checked_tokens(text)
    tildes = [i for i, token in enumerate(tokens) if token.is_symbol("~")]
    if len(tildes) != 1 or tildes[0] in (0, len(tokens) - 1):
        raise SlopewiseError(f"{text!r} is not a formula. Write the response, ~, and the terms.")
    try:
        return _parsed(tokens[: tildes[0]], tokens[tildes[0] + 1 :], source, reserved)
    except (SlopewiseError, SyntaxError) as error:
        if names := _lacking_backticks(text, source.column_names()):
            raise SlopewiseError(
                f"In a formula, {listed(names)} must be in backticks, as in `{names[0]}`."
            ) from None
        if isinstance(error, SlopewiseError):
            raise
        raise SlopewiseError(
            f"Cannot read the formula {text!r}: {error.msg.partition('. ')[0]}. "
            "Put a name with spaces or symbols in backticks."
        ) from None


def label_of(spelling: str) -> str:
    """The label that a term gets, from how a formula spells it. Other text stays as it is."""
    try:
        (product,) = _Parser(_checked_tokens(spelling), (), ()).terms()
    except (ValueError, SyntaxError):
        return spelling
    return ":".join(factor.label for factor in product)


def _parsed(
    left: list[Token], right: list[Token], source: Source, reserved: Sequence[str]
) -> ParsedFormula:
    columns = source.column_names()
    response = factor_of(left, columns, as_typed=True)
    if isinstance(response.value, Labels) or not (outcomes := columns_in(response.value)):
        raise SlopewiseError(f"The response {response.label!r} must be a column of numbers.")
    taken = source.select([], [*outcomes, *reserved]).labels if _has_dot(right) else ()
    parser = _Parser(right, columns, [name for name in columns if name not in taken])
    terms = parser.terms()
    values = [factor.value for term in terms for factor in term]
    used = [[v.column] if isinstance(v, Labels) else columns_in(v) for v in values]
    if not all(used):
        raise SlopewiseError(_NOT_ARITHMETIC["number"])
    names = list(dict.fromkeys(itertools.chain(outcomes, *used)))
    # A bare column of text is a category.
    texts = (n for n, k in zip(names, source.kinds(names), strict=True) if k in ("text", "ordered"))
    labels: dict[object, Labels] = {name: Labels(name) for name in texts}
    terms = [tuple(Factor(f.label, labels.get(f.value, f.value)) for f in term) for term in terms]
    return ParsedFormula(response, terms, parser.intercept)


class _Parser:
    """R's operators, from the loosest to the tightest: + and -, then *, then :, then ^."""

    def __init__(
        self, tokens: list[Token], columns: Collection[str], others: Sequence[str]
    ) -> None:
        self._tokens, self._columns, self._others = deque(tokens), columns, others
        self.intercept = True

    def terms(self) -> list[Product]:
        """Main effects first, then interactions of two, and so on."""
        terms = self._sum()
        if self._tokens:
            raise self._unexpected()
        return sorted(terms.values(), key=len)

    def _sum(self) -> _Terms:
        terms: _Terms = {}
        while True:
            self._skip("+")
            is_removed = self._skip("-")
            if self._tokens and self._tokens[0][:2] in [("number", "0"), ("number", "1")]:
                self.intercept = (self._tokens.popleft().text == "1") != is_removed
                if self._tokens and not self._tokens[0].is_symbol("+", "-", ")"):
                    raise SlopewiseError(_NOT_ARITHMETIC["number"])
            elif is_removed:
                for key in self._crossing():
                    del terms[_among(terms, key)]
            else:
                terms |= {key: term for key, term in self._crossing().items() if key not in terms}
            if not (self._skip("+") or (self._tokens and self._tokens[0].is_symbol("-"))):
                return terms

    def _crossing(self) -> _Terms:
        terms = self._interaction()
        while self._skip("*"):
            right = self._interaction()
            terms = _distinct([*terms.values(), *right.values(), *_products(terms, right)])
        return terms

    def _interaction(self) -> _Terms:
        terms = self._power()
        while self._skip(":"):
            terms = _distinct(_products(terms, self._power()))
        return terms

    def _power(self) -> _Terms:
        terms = base = self._atom()
        if not self._skip("**"):
            return terms
        order = self._tokens.popleft().text if self._tokens else ""
        if len(base) < 2 or not re.fullmatch("[1-9][0-9]?", order):
            raise SlopewiseError(_NOT_ARITHMETIC["**"])
        for _ in range(min(int(order), len(base)) - 1):
            terms = _distinct([*terms.values(), *_products(terms, base)])
        return terms

    def _atom(self) -> _Terms:
        tokens = self._tokens
        if self._skip("."):
            return _distinct((Factor(name, name),) for name in self._others)
        if self._skip("("):
            terms = self._sum()
            if not self._skip(")"):
                raise self._unexpected()
            return terms
        if tokens and tokens[0].kind == "number":
            raise SlopewiseError(_NOT_ARITHMETIC["number"])
        if not (tokens and (tokens[0].is_column or tokens[0].kind == "word")):
            raise self._unexpected()
        own = [tokens.popleft()]
        if own[0].kind == "word":
            closing = (count for count, depth in enumerate(_depths(tokens), 1) if depth == 0)
            own += [tokens.popleft() for _ in range(next(closing, len(tokens)))]
        return _distinct([(factor_of(own, self._columns),)])

    def _skip(self, symbol: str) -> bool:
        if is_next := bool(self._tokens) and self._tokens[0].is_symbol(symbol):
            self._tokens.popleft()
        return is_next

    def _unexpected(self) -> Exception:
        if not self._tokens:
            return SyntaxError("it ends too soon")
        token = self._tokens[0]
        if token.is_symbol("/"):
            return SlopewiseError(_NOT_ARITHMETIC["/"])
        if token.is_symbol("<", "<=", ">", ">=", "==", "!="):
            return SlopewiseError("In a formula, a comparison goes inside I(), as in I(x > 5).")
        if token.is_symbol("|"):
            return SlopewiseError(
                "A formula cannot use '|'. For an intercept in each group, write C(g), or give ",
                Option("absorb"),
                ".",
            )
        return SyntaxError(f"{token.text!r} is out of place")


def _distinct(products: Iterable[Product]) -> _Terms:
    terms: _Terms = {}
    for product in products:
        terms.setdefault(frozenset(product), product)
    return terms


def _products(left: _Terms, right: _Terms) -> list[Product]:
    if not left or not right or (len(left) == 1 and left == right):
        raise SlopewiseError(_NOT_ARITHMETIC["*"])
    if len(left) * len(right) > MAX_PRODUCTS:
        raise SlopewiseError(f"The formula expands to over {MAX_PRODUCTS:,} products, the limit.")
    return [tuple(dict.fromkeys(a + b)) for a in left.values() for b in right.values()]


def _among(terms: _Terms, wanted: frozenset[Factor]) -> frozenset[Factor]:
    """The term that is to be removed, whose names may differ in letter case."""
    if wanted in terms:
        return wanted
    labels = {folded(factor.label) for factor in wanted}
    for key in terms:
        if {folded(factor.label) for factor in key} == labels:
            return key
    absent = ":".join(sorted(factor.label for factor in wanted))
    raise SlopewiseError(f"{absent!r} is not among the terms before it. {_NOT_ARITHMETIC['-']}")


def _has_dot(tokens: list[Token]) -> bool:
    return any(token.is_symbol(".") for token in tokens)


def _depths(tokens: Iterable[Token]) -> Iterable[int]:
    """How many brackets are open after each token."""
    return itertools.accumulate(t.is_symbol(*"([{") - t.is_symbol(*")]}") for t in tokens)


def _checked_tokens(text: str) -> list[Token]:
    tokens = tokens_of(text[:MAX_LENGTH])
    if len(text) > MAX_LENGTH or max(_depths(tokens), default=0) > MAX_NESTING:
        raise SlopewiseError(
            f"The formula is past the limits of {MAX_LENGTH:,} characters and {MAX_NESTING} "
            "nested brackets. Give many predictors as a dot, or as a list, x=[...]."
        )
    return tokens


def _lacking_backticks(text: str, columns: Sequence[str]) -> list[str]:
    """The columns that need backticks, and stand in the text without them."""
    outside = folded(re.sub(r"""`[^`]*`|Q\([^)]*\)""", "``", text))
    suspects = (name for name in columns if len(name.strip()) > 1 and folded(name) in outside)
    return [
        name
        for name in suspects
        if not is_bare(name.strip())
        and re.search(rf"(?<![\w.]){re.escape(folded(name))}(?![\w.])", outside)
    ]
