"""One factor of a term, such as ``log(x + 1)`` or ``C(g)``, in a little of Python's syntax."""

import ast
import math
import re
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.spec.formulas.expressions import FUNCTIONS, STATEFUL, Expression, Operation
from slopewise.spec.formulas.tokens import Token

MAX_OPERATORS = 300

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_CATEGORIES = ("C", "factor", "as.factor", "relevel")
_PLACEHOLDER = re.compile(r"_column_(\d+)_")


class Labels(NamedTuple):
    """A column that is to be coded as a category."""

    column: str
    reference: str | float | None = None


class Factor(NamedTuple):
    label: str
    value: Expression | Labels


def factor_of(
    tokens: Sequence[Token], columns: Container[str], *, as_typed: bool = False
) -> Factor:
    """Its label is spaced as Python would write it, or else ``as_typed``."""
    if len(tokens) == 1 and tokens[0].is_column:
        return Factor(tokens[0].text, tokens[0].text)
    if sum(token.is_symbol(*_OPERATORS.values()) for token in tokens) > MAX_OPERATORS:
        raise SlopewiseError(f"A term is past the limit of {MAX_OPERATORS} operators.")
    # Python parses it with a placeholder for each column, and with as.factor under another name.
    words = (f"_column_{i}_" if t.is_column else t.text for i, t in enumerate(tokens))
    code = "".join(t.space + word for t, word in zip(tokens, words, strict=True)).strip()
    node = ast.parse(f"({code.replace('as.', 'as_.')})", mode="eval").body

    def restored(text: str) -> str:
        names = {str(i): token.text for i, token in enumerate(tokens)}
        return _PLACEHOLDER.sub(lambda m: names.get(m[1], m[0]), text.replace("as_.", "as."))

    def written(node: ast.expr) -> str:
        return restored(ast.unparse(node))

    match node:
        case ast.Call(function, [ast.Compare() as test], []) if written(function) in _CATEGORIES:
            return Factor(written(node), _value(test, written, columns))
        case ast.Call(function) if written(function) in _CATEGORIES:
            return _category(node, written)
    return Factor(restored(code) if as_typed else written(node), _value(node, written, columns))


def _value(
    node: ast.expr, written: Callable[[ast.expr], str], columns: Container[str]
) -> Expression:
    def of(*nodes: ast.expr) -> tuple[Expression, ...]:
        return tuple(_value(each, written, columns) for each in nodes)

    match node:
        case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
            return float(value)
        case ast.Name():
            name = written(node)
            return math.pi if name in ("pi", "np.pi", "math.pi") and name not in columns else name
        case ast.UnaryOp(op=ast.UAdd() | ast.USub() as sign, operand=operand):
            (inner,), factor = of(operand), -1.0 if isinstance(sign, ast.USub) else 1.0
            return factor * inner if isinstance(inner, float) else Operation("*", (factor, inner))
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            return Operation(_OPERATORS[type(operator)], of(left, right))
        case ast.Compare(comparators=[ast.Constant(value=str())]):
            raise SlopewiseError(
                f"A formula compares numbers only, and not {written(node)!r}. For a category, "
                "write C(column, reference='level'). For a date, make the comparison a column."
            )
        case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _COMPARISONS:
            return Operation(_COMPARISONS[type(test)], of(left, right))
        case ast.Call(func=function) if written(function) == "poly":
            raise SlopewiseError(
                "poly() is not supported. Use ",
                Option("degree"),
                ", or write x + I(x**2): the fit is the same, "
                "and it needs no orthogonal terms to be exact.",
            )
        case ast.Call(func=function, args=[argument], keywords=[]):
            name = written(function).removeprefix("np.")
            if name == "I":
                return of(argument)[0]
            if name in FUNCTIONS or name in STATEFUL:
                return Operation(name, of(argument))
    raise SlopewiseError(
        f"A formula cannot use {written(node)[:60]!r}. It may use columns, numbers, arithmetic "
        f"and comparisons inside I(), C() for categories, and {listed([*FUNCTIONS, *STATEFUL])}. "
        "Make anything else, such as a lag, a column first."
    )


def _category(call: ast.Call, written: Callable[[ast.expr], str]) -> Factor:
    """C(g, reference=level), or R's factor(g) and relevel(factor(g), ref=level)."""
    function = written(call.func)
    references = [k.value for k in call.keywords if k.arg in ("reference", "ref")]
    references += call.args[1:] if function == "relevel" else []
    if len(references) > 1 or len(call.args) + len(call.keywords) != len(references) + 1:
        raise _malformed_category()
    match call.args[:1]:
        case [ast.Name() as column]:
            function = "C" if function == "relevel" else function
        case [ast.Call(inner, [ast.Name() as column], [])] if written(inner) in _CATEGORIES:
            function = written(inner)
        case _:
            raise _malformed_category()
    reference = _level(references[0]) if references else None
    return Factor(f"{function}({written(column)})", Labels(written(column), reference))


def _level(node: ast.expr) -> str | float:
    match node:
        case ast.Constant(value=str() | int() | float() as level):
            return level
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as size)):
            return -size
    raise _malformed_category()


def _malformed_category() -> SlopewiseError:
    return SlopewiseError("Write C(column), or C(column, reference='level').")
