"""From the text of a formula to its terms, refusing any that would not fit what was meant."""

import ast
import re
from typing import Any, NamedTuple

from slopewise.errors import SlopewiseError
from slopewise.sources.source import Source
from slopewise.spec.formulas.expressions import Expression, columns_in
from slopewise.spec.formulas.syntax import dotted, from_syntax

MAX_LENGTH = 20_000
MAX_PARTS = 300
MAX_NESTING = 20
MAX_EXPANSION = 2_000

_QUOTED = re.compile(r"""`([^`]*)`|'[^']*'|"[^"]*"|\^|~""")
_PLACEHOLDER = re.compile(r"_column_(\d+)_")
_EVERY_COLUMN = re.compile(r"(?<![\w.)])\.(?![\w.])")
_NOT_ARITHMETIC = {
    "**": "In a formula, x^2 and x**2 do not square x. Write I(x**2), or a*b for an interaction.",
    "/": "In a formula, a/b does not divide. Write I(a/b), or a + a:b for b nested in a.",
    "*": "In a formula, * and : form interactions of different terms. To multiply, write I(a*b).",
    "-": "In a formula, - removes a term that is there. To subtract, write I(a - b).",
    "number": "In a formula, the only bare numbers are 0 and 1, for the intercept. Use I(x + 2).",
}


class Labels(NamedTuple):
    """A column that is to be coded as a category."""

    column: str
    reference: str | float | None = None


class Factor(NamedTuple):
    label: str
    value: Expression | Labels


Product = tuple[Factor, ...]


class ParsedFormula(NamedTuple):
    response: Factor
    terms: list[Product]
    intercept: bool


def parse_formula(text: str, source: Source) -> ParsedFormula:
    from formulaic import Formula
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    _require_size(text)
    names = _QuotedNames(source)
    left, tilde, right = _QUOTED.sub(names.protect, text).partition("\0")
    if not (tilde and left.strip() and right.strip()) or "\0" in right:
        raise SlopewiseError(f"{text!r} is not a formula. Write the response, ~, and the terms.")
    try:
        response = names.factor(left.strip())
        if isinstance(response.value, Labels) or not columns_in(response.value):
            raise SlopewiseError(f"The response {response.label!r} must be a column of numbers.")
        outcomes = columns_in(response.value)
        right = _EVERY_COLUMN.sub(lambda _: names.all_but(outcomes), right)
        _require_size(right)
        _terms_meant(DefaultFormulaParser().get_ast(right))
        parsed = [[factor.expr for factor in term.factors] for term in Formula(right)]
        terms = [tuple(map(names.factor, term)) for term in parsed if term != ["1"]]
    except (FormulaicError, SyntaxError) as error:
        reason = names.restore(str(getattr(error, "msg", error)).partition("\n")[0])
        raise SlopewiseError(
            f"Cannot read the formula {text!r}: {reason.rstrip('.')}. "
            "Put a name with spaces or symbols in backticks."
        ) from None
    return ParsedFormula(response, _with_text_as_labels(terms, source), ["1"] in parsed)


def _with_text_as_labels(terms: list[Product], source: Source) -> list[Product]:
    """A bare column of text is a category. The source is asked about all the columns at once."""
    values = [factor.value for term in terms for factor in term]
    if any(not isinstance(value, Labels) and not columns_in(value) for value in values):
        raise SlopewiseError(_NOT_ARITHMETIC["number"])
    bare = list(dict.fromkeys(value for value in values if isinstance(value, str)))
    kinds = zip(bare, source.kinds(bare) if bare else (), strict=True)
    labels: dict[object, Labels] = {
        name: Labels(name) for name, kind in kinds if kind in ("text", "ordered")
    }
    return [tuple(Factor(f.label, labels.get(f.value, f.value)) for f in term) for term in terms]


class _QuotedNames:
    """Stands plain identifiers in for quoted names while the formula is parsed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._quoted: list[str] = []

    def protect(self, match: re.Match[str]) -> str:
        if match[1] is not None:
            return self._placeholder(match[1])
        return {"^": "**", "~": "\0"}.get(match[0], match[0])  # ^ is a power, as in R, not XOR

    def restore(self, text: str) -> str:
        known = dict(enumerate(self._quoted))
        return _PLACEHOLDER.sub(lambda match: known.get(int(match[1]), match[0]), text)

    def all_but(self, excluded: list[str]) -> str:
        spelled = self._source.select(excluded).numbers
        others = [name for name in self._source.column_names() if name not in spelled]
        return f"({' + '.join(map(self._placeholder, others))})"

    def factor(self, code: str) -> Factor:
        node = ast.parse(code, mode="eval").body
        if isinstance(node, ast.Call) and dotted(node.func) == "C":
            return self._category(node)
        return Factor(self.restore(code), from_syntax(node, self.restore))

    def _category(self, call: ast.Call) -> Factor:
        match call.args, call.keywords:
            case [column], [] if name := dotted(column):
                reference = None
            case [column], [
                ast.keyword("reference", ast.Constant(str() | int() | float() as reference))
            ] if name := dotted(column):
                pass
            case _:
                raise SlopewiseError("Write C(column), or C(column, reference='level').")
        return Factor(f"C({self.restore(name)})", Labels(self.restore(name), reference))

    def _placeholder(self, name: str) -> str:
        self._quoted.append(name)
        return f"_column_{len(self._quoted) - 1}_"


def _require_size(text: str) -> None:
    depth = deepest = 0
    for bracket in re.findall(r"[][(){}]", text[:MAX_LENGTH]):
        depth += 1 if bracket in "([{" else -1
        deepest = max(deepest, depth)
    operators = len(re.findall(r"[-+*/:^.]", text[:MAX_LENGTH]))
    if len(text) > MAX_LENGTH or deepest > MAX_NESTING or operators > MAX_PARTS:
        raise SlopewiseError(
            f"The formula is past the limits of {MAX_LENGTH:,} characters, {MAX_PARTS} operators "
            f"and {MAX_NESTING} nested brackets. Give many predictors as a list, x=[...]."
        )


def _terms_meant(node: Any) -> set[frozenset[str]]:
    """Expand the terms only to catch operators that were meant as arithmetic."""
    if not hasattr(node, "operator"):
        token = str(node)
        if node.kind.value == "value" and token != "1":
            raise SlopewiseError(_NOT_ARITHMETIC["number"])
        return set() if token == "1" else {frozenset([token])}
    symbol = node.operator.symbol
    if symbol not in ("+", "-", "*", ":"):
        raise SlopewiseError(_NOT_ARITHMETIC.get(symbol, f"A formula cannot use {symbol!r}."))
    *first, right = map(_terms_meant, node.args)
    left = first[0] if first else set()
    if symbol == "+":
        return left | right
    if symbol == "-":
        if not right <= left:
            raise SlopewiseError(_NOT_ARITHMETIC["-"])
        return left - right
    if not left or not right or set().union(*left) & set().union(*right):
        raise SlopewiseError(_NOT_ARITHMETIC["*"])
    if len(left) * len(right) > MAX_EXPANSION:
        raise SlopewiseError(f"The formula expands to over {MAX_EXPANSION:,} terms, the limit.")
    products = {a | b for a in left for b in right}
    return products | left | right if symbol == "*" else products
