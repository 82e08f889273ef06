"""Mathematics is typed as a terminal shows it, in Unicode. This gives its LaTeX.

``X̄``, ``Ŷ``, Greek letters, ``√n``, subscripts (``b₁``, ``Xᵢ``, ``SS_X``) and superscripts mean
what they look like. A run of letters is one upright name, so write a product as ``n·X``. Two
spaces make a wide gap, and words in "double quotes" are prose.
"""

import functools
import re

_SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₕₐₖₛ", "0123456789ijhaks", strict=True))
_SUPERSCRIPTS = dict(zip("²³⁻¹", "23-1", strict=True))
_COMMANDS = dict(
    pair.split("=")
    for pair in """
        α=alpha β=beta δ=delta ε=varepsilon ζ=zeta λ=lambda μ=mu ρ=rho σ=sigma τ=tau χ=chi
        Σ=sum ∞=infty ·=cdot ×=times ±=pm ≤=le ≥=ge <=lt >=gt ≠=ne ≈=approx …=dots
        {=lbrace }=rbrace |=vert
    """.split()  # noqa: SIM905
)
_CHARACTERS = {character: f"\\{command} " for character, command in _COMMANDS.items()} | {
    "−": "-",
    "Ŷ": r"\hat{Y}",
    "Ȳ": r"\overline{Y}",
    "*": r"^{\ast}",
    "′": r"^{\prime}",
    "~": r"\;\sim\;",
    ":": r"{:}\;",
    ";": r";\,",
}
_TOKEN = re.compile(
    r'"(?P<prose>[^"]*)"'
    r"|(?P<mantissa>\d[\d.]*)e(?P<exponent>[-−+]\d+)"
    r"|(?P<barred>[A-Za-z])\u0304"
    r"|(?P<name>(?:[A-Za-z](?!\u0304)){2,})"
    r"|_(?P<index>[A-Za-z]+)"
    r"|√(?P<root>[A-Za-z_]+)"
    rf"|(?P<low>[{''.join(_SUBSCRIPTS)}]+)"
    rf"|(?P<high>[{''.join(_SUPERSCRIPTS)}]+)"
    r"|(?P<gap>  +)"
    r"|."
)


@functools.lru_cache(maxsize=1024)
def latex(notation: str) -> str:
    r"""
    >>> print(latex("SS_X = Σ(Xᵢ − X̄)²"))
    \mathrm{SS}_{X} = \sum (X_{i} - \overline{X})^{2}
    """
    return _TOKEN.sub(_translated, notation)


def subscript(index: int) -> str:
    """
    >>> "b" + subscript(12)
    'b₁₂'
    """
    return "".join(chr(ord("₀") + int(digit)) for digit in str(index))


def _translated(token: re.Match[str]) -> str:
    part = token[token.lastgroup or 0]
    match token.lastgroup:
        case "prose":
            return rf"\text{{{part}}}"
        case "exponent":
            return rf"{token['mantissa']} \times 10^{{{int(part.replace('−', '-'))}}}"
        case "barred":
            return rf"\overline{{{part}}}"
        case "name":
            return rf"\mathrm{{{part}}}"
        case "index":
            return f"_{{{part}}}"
        case "root":
            return rf"\sqrt{{{latex(part)}}}"
        case "low":
            return f"_{{{''.join(_SUBSCRIPTS[c] for c in part)}}}"
        case "high":
            return f"^{{{''.join(_SUPERSCRIPTS[c] for c in part)}}}"
        case "gap":
            return r"\quad "
    return _CHARACTERS.get(part, part)
