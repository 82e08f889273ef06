import math

import slopewise as sw
from slopewise.regression.display.meaning import meaning
from tests.regression.fits import rows_of

PENGUINS = rows_of("penguins")
FORMULAS = (
    "mass ~ species",
    "mass ~ 0 + species",
    "mass ~ C(species, reference='Gentoo') + I(flipper > 200)",
    "log(mass) ~ depth + sex",
    "log10(mass) ~ log(flipper)",
    "mass ~ log2(flipper)",
    "mass ~ flipper + I(flipper**2) + sex",
    "mass ~ flipper * species",
    "mass ~ sex * species",
    "mass ~ flipper * depth",
    "mass ~ flipper + depth + I(flipper/depth)",
    "mass ~ C(site)",
    "log(mass) ~ log(flipper) + depth + length + year + sex + island",
)


def said(formula, **options):
    return " ".join(
        each.text for each in meaning(sw.fit(PENGUINS, formula, **options)._model, 0.95)
    )


def test_the_sentences(snapshot):
    lines = [f"{formula}\n  {said(formula)}" for formula in FORMULAS]
    snapshot("meanings", "\n".join([*lines, said("mass ~ flipper + sex", absorb="species")]))


def test_percentages_are_those_of_predictions():
    for formula in ("log10(mass) ~ log(flipper)", "log(mass) ~ log2(flipper)"):
        before, after = sw.fit(PENGUINS, formula).predict([200, 220], back_transform=True)[
            "estimate"
        ]
        assert f"rises by {100 * (after / before - 1):.4g}% for 10% more flipper" in said(formula)
        assert f"elasticity is {math.log(after / before) / math.log(1.1):.4g}" in said(formula)
