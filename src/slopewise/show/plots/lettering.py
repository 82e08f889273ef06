"""Users' text in a picture: never mathematics, and in a font that has its characters."""

import functools
from typing import Any

from slopewise.show.escaping import printable

from matplotlib import font_manager, rcParams

LONGEST = 60


def plain(text: str, longest: int = LONGEST) -> dict[str, Any]:
    """The properties, ``text`` among them, with which a Matplotlib ``Text`` shows it as typed.

    Characters that no installed font has are spelled out, as control characters are.
    """
    text = elided(printable(text), longest)
    families = {character: _family_with(character) for character in text if not character.isascii()}
    return {
        "text": "".join(c if families.get(c, True) else ascii(c)[1:-1] for c in text),
        "fontfamily": [*rcParams["font.family"], *dict.fromkeys(filter(None, families.values()))],
        "parse_math": False,
        "usetex": False,
    }


def elided(text: str, longest: int) -> str:
    """Leave out the middle, since long names tend to differ at their ends.

    >>> elided("temperature at noon", 9)
    'temp…noon'
    """
    half = max((longest - 1) // 2, 1)
    return text if len(text) <= longest else f"{text[:half]}…{text[-half:]}"


@functools.cache
def _family_with(character: str) -> str | None:
    regular = [
        font
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith("Last Resort")
    ]
    regular.sort(key=lambda font: (font.name != "DejaVu Sans", "Sans" not in font.name, font.name))
    for font in regular:
        try:
            if font_manager.get_font(font.fname).get_char_index(ord(character)):
                return font.name
        except OSError:  # Matplotlib's list of fonts outlives those that are uninstalled
            continue
    return None
