"""The words of a formula. Names are R's, so ``class`` and ``bdi.2m`` need no backticks."""

import re
from typing import Literal, NamedTuple, cast

Lexeme = Literal["quoted", "text", "number", "word", "name", "symbol"]

_NAME = r"(?:[A-Za-z_]|[^\x00-\x7f\s]|\.(?=[A-Za-z_.]))(?:[\w.]|[^\x00-\x7f\s])*+"
_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(
    rf"""(?P<space>\s*+)(?:
        (?P<quoted>`[^`]*`|Q\(\s*(?:{_TEXT})\s*\))
      | (?P<text>{_TEXT})
      | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      | (?P<word>{_NAME}(?=\s*(?:\(|=(?!=)))|(?:True|False|TRUE|FALSE)(?![\w.]))
      | (?P<name>{_NAME})
      | (?P<symbol>\*\*|[<>=!]=|\S)
    )""",
    re.VERBOSE,
)
_AS_IN_PYTHON = {"^": "**", "TRUE": "True", "FALSE": "False"}


class Token(NamedTuple):
    """A ``word`` names a function, an argument or a truth value, and a ``name`` a column."""

    kind: Lexeme
    text: str
    space: str = ""
    """What stands between it and the token before."""

    @property
    def is_column(self) -> bool:
        return self.kind in ("quoted", "name")

    def is_symbol(self, *symbols: str) -> bool:
        return self.kind == "symbol" and self.text in symbols


def tokens_of(formula: str) -> list[Token]:
    """
    >>> [token.text for token in tokens_of('Q("a b") ~ I(x.2^2)')]
    ['a b', '~', 'I', '(', 'x.2', '**', '2', ')']
    """
    tokens = []
    for match in _TOKEN.finditer(formula.strip()):
        kind = cast(Lexeme, match.lastgroup)
        text = match[kind]
        if kind == "quoted":
            text = text.removeprefix("Q(").removesuffix(")").strip()[1:-1]
        else:
            text = _AS_IN_PYTHON.get(text, text)
        tokens.append(Token(kind, text, match["space"]))
    return tokens


def is_bare(name: str) -> bool:
    """Whether a column of this name can be written without backticks."""
    return tokens_of(name) == [Token("name", name)]
