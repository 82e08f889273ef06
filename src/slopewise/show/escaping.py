"""Whatever users' text holds, it stays text."""

import html
import re
import unicodedata

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|$&~]|(?<![^\W_])_|_(?![^\W_])|^#|^[-+](?= )")


_JOINERS = "\u200c\u200d"  # Persian and Indic words are spelled with these.


def printable(text: str) -> str:
    r"""Spell out control characters, which a terminal would obey.

    Parameters
    ----------
    text
        Any text, such as a column's name.

    Returns
    -------
    str
        The same, safe to print.

    Examples
    --------
    >>> import slopewise as sw
    >>> print(sw.printable("a\x1b[31m\n温度"))
    a\x1b[31m\n温度
    """
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character)[0] == "C" and character not in _JOINERS
        else character
        for character in text
    )


def markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text))


def html_text(text: str) -> str:
    return html.escape(printable(text))
