"""From the text of a formula to its terms, refusing any that would not fit what was meant."""

import ast
import re
from typing import Any, NamedTuple

from slopewise.errors import SlopewiseError
from slopewise.sources.source import Source
from slopewise.spec.formulas.expressions import Expression, columns_in, dotted, from_syntax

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


class Category(NamedTuple):
    column: str
    reference: str | float | None = None


class Factor(NamedTuple):
    label: str
    value: Expression | Category


class Formula(NamedTuple):
    response: Factor
    terms: list[tuple[Factor, ...]]
    intercept: bool


def parse_formula(text: str, source: Source) -> Formula:
    from formulaic import Formula as Parsed
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    _require_size(text)
    names = _Names(source)
    left, tilde, right = _QUOTED.sub(names.protect, text).partition("\0")
    if not (tilde and left.strip() and right.strip()) or "\0" in right:
        raise SlopewiseError(f"{text!r} is not a formula. Write the response, ~, and the terms.")
    try:
        response = names.factor(left.strip(), bare_text_is_category=False)
        if isinstance(response.value, Category) or not columns_in(response.value):
            raise SlopewiseError(f"The response {response.label!r} must be a column of numbers.")
        outcomes = columns_in(response.value)
        right = _EVERY_COLUMN.sub(lambda _: names.all_but(outcomes), right)
        _require_size(right)
        _terms_meant(DefaultFormulaParser().get_ast(right))
        parsed = [[factor.expr for factor in term.factors] for term in Parsed(right)]
        terms = [tuple(map(names.factor, term)) for term in parsed if term != ["1"]]
    except (FormulaicError, SyntaxError) as error:
        reason = names.restore(str(getattr(error, "msg", error)).partition("\n")[0])
        raise SlopewiseError(
            f"Cannot read the formula {text!r}: {reason.rstrip('.')}. "
            "Put a name with spaces or symbols in backticks."
        ) from None
    return Formula(response, terms, ["1"] in parsed)


class _Names:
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

    def factor(self, code: str, *, bare_text_is_category: bool = True) -> Factor:
        label, node = self.restore(code), ast.parse(code, mode="eval").body
        if isinstance(node, ast.Call) and dotted(node.func) == "C":
            return self._category(node)
        value = from_syntax(node, self.restore)
        if not columns_in(value) and bare_text_is_category:
            raise SlopewiseError(_NOT_ARITHMETIC["number"])
        if isinstance(value, str) and bare_text_is_category and self._source.kind(value) == "text":
            return Factor(label, Category(value))
        return Factor(label, value)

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
        return Factor(f"C({self.restore(name)})", Category(self.restore(name), reference))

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
