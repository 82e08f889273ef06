import re
from xml.etree import ElementTree

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slopewise as sw
from tests.regression.fits import FITS, HOSTILE, hostile_fit
from tests.support import W, X, Y, close, refused

NUMBER = r"\d[\d.]*(?:e[-+]\d+)?"


def equations(text):
    """The sides of each indented equation, with continued lines joined."""
    joined = re.sub(r"\n {5,}", " ", text)
    return [line.strip().split(" = ") for line in joined.splitlines() if line.startswith("    ")]


def from_text(side):
    for shown, typed in {"−": "-", "×": "*", "²": "**2", "√": "sqrt"}.items():
        side = side.replace(shown, typed)
    return side


def from_latex(side):
    side = re.sub(r" \\times 10\^\{(-?)(\d+)\}", lambda m: f"e{m[1] or '+'}{m[2]}", side)
    side = re.sub(r"\\frac|\\left|\\right", "", side.replace("^{2}", "**2").replace("}{", "}/{"))
    for shown, typed in {"{": "(", "}": ")", r"\times": "*", r"\sqrt": "sqrt"}.items():
        side = side.replace(shown, typed)
    return side


def recompute(steps, translate):
    """Do each step as a calculator would, from the digits shown. Give how many there were."""
    count = 0
    for *_, working, result in (map(translate, sides) for sides in steps if len(sides) > 2):
        if re.sub(rf"{NUMBER}|sqrt|[-+*/() ]", "", working):
            continue  # a definition, with no numbers put in
        with mpmath.workdps(40):
            typed = re.sub(NUMBER, r"mpf('\g<0>')", working)
            found = eval(typed, {"mpf": mpmath.mpf, "sqrt": mpmath.sqrt})
            shown = mpmath.mpf(result)
            unit = mpmath.mpf(10) ** (mpmath.floor(mpmath.log10(abs(shown))) - 5) if shown else 0
            assert abs(found - shown) <= 1.01 * unit + 1e-35, (working, result)
        count += 1
    return count


def value(explanation, name, occurrence=0):
    found = [sides[-1] for sides in equations(str(explanation)) if sides[0] == name]
    return float(from_text(found[occurrence]))


@pytest.mark.parametrize(
    ("case", "at", "steps"),
    [
        ("trees", [20, 90], 45),
        ("origin", 4, 24),
        ("weighted", 4, 30),
        ("rule", 4, 35),
        ("two predictors", {"Girth": 12, "Height": 70}, 25),
        ("quadratic", 10, 25),
        ("mean", None, 6),
        ("logs", 12, 35),
        ("two groups", "b", 35),
        ("robust", 10, 15),
        ("figures", 2, 35),
        ("offset", 1.7e9, 30),
        ("tiny", 1e-30, 35),
        ("nearly perfect", 4, 35),
    ],
)
def test_a_calculator_repeats_each_step(case, at, steps):
    explanation = FITS[case]().explain(at)
    assert recompute(equations(str(explanation)), from_text) >= steps
    typeset = re.findall(r"\$\$\n(.*)\n\$\$", explanation.markdown())
    assert recompute([line.split(" = ") for line in typeset], from_latex) >= steps


@given(st.integers(0, 10**6), st.integers(-8, 8), st.integers(0, 6), st.integers(-4, 2))
def test_a_calculator_repeats_each_step_at_any_scale(seed, scale, offset, noise):
    random = np.random.default_rng(seed)
    x = (random.normal(size=9) + 10**offset) * 10.0**scale
    y = -x / 10.0**scale + random.normal(size=9) * 10.0**noise
    assert recompute(equations(str(sw.fit(x=x, y=y).explain(x[0]))), from_text) >= 30


def test_results_are_the_librarys(trees):
    worked = trees.explain(20, level=0.9, null=0.2, alternative="less", m=3)
    test = trees.slope.test(0.2, alternative="less")
    prediction = trees.predict(20, level=0.9, m=3).row(0, named=True)
    expected = {
        ("b₁", 0): trees.slope.estimate,
        ("s{b₀}", 0): trees.intercept.std_error,
        ("t*", 0): test.statistic,
        ("t(0.1; 29)", 0): test.critical_value(alpha=0.1),
        ("upper", 0): trees.slope.interval(level=0.9, alternative="less").high,
        ("s{pred}", 0): prediction["std_error"],
        ("upper", 3): prediction["conf_high"],
        ("upper", 4): trees.band(20, level=0.9)["conf_high"][0],
        ("F*", 2): trees.f_test().statistic,
        ("r", 0): trees.r,
    }
    close([value(worked, *key) for key in expected], list(expected.values()), 5e-6)
    assert "H₀: β₁ ≥ 0.2  against  Hₐ: β₁ < 0.2" in str(worked)
    assert "so reject H₀: the data show that the slope is less than 0.2" in one_line(worked)
    assert "so do not reject H₀" in one_line(trees.explain(null=0.2))


@pytest.mark.parametrize("options", [{}, {"weights": W}, {"intercept": False}])
def test_the_listed_weights_give_the_slope(options):
    fit = sw.fit(x=X, y=Y, **options)
    rows = [
        line.split() for line in str(fit.explain(step=3)).splitlines() if re.match(r"\d  ", line)
    ]
    x, y, k, ky = np.array(rows, float).T[-4:]
    close([k @ y, ky.sum(), k @ x], [fit.slope.estimate, fit.slope.estimate, 1], 1e-5)
    squares = re.search(r"Σ\(?kᵢ².* = (.*)", str(fit.explain(step=3)))[1]
    close(float(squares), (k * k / options.get("weights", 1)).sum(), 1e-5)


def test_each_rows_deviation_is_split():
    fit = sw.fit(x=X, y=Y)
    text = str(fit.explain(step="analysis of variance"))
    rows = np.array([line.split() for line in text.splitlines() if re.match(r"\d  ", line)], float)
    close((rows[:, 3:] ** 2).sum(axis=0), [fit.ssto, fit.ssr, fit.sse], 1e-5)
    assert "SSTOU = ΣYᵢ²" in text


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("two predictors", "are for a straight line, and do not apply"),
        ("weighted", "A prediction interval needs the weight of the new observation"),
        ("robust", "constant variance, and do not apply"),
        ("origin", "R² and r are undefined"),
        ("mean", "no analysis of variance"),
        ("perfect", "This is a perfect fit"),
        ("constant", "The statistic is undefined"),
    ],
)
def test_says_what_does_not_apply(case, words):
    assert words in one_line(FITS[case]().explain(4 if case == "weighted" else None))


def test_says_when_no_calculator_could_follow():
    assert "cancel too far" in one_line(sw.fit(x=[3, 6, 12], y=[1, 2, 4]).explain(1e-30))


@pytest.mark.parametrize("case", FITS)
def test_every_form_is_well_made(case):
    explanation = FITS[case]().explain()
    assert max(len(line.replace("\u0304", "")) for line in str(explanation).splitlines()) <= 80
    page = ElementTree.fromstring(f"<div>{explanation._repr_html_()}</div>")
    mathematics = ["".join(node.itertext()) for node in page.findall(".//{*}math")]
    assert len(mathematics) > 20
    assert not [piece for piece in mathematics if "\\" in piece or "nan" in piece]


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(name):
    explanation, usual = hostile_fit(name).explain(4), hostile_fit("plain").explain(4)
    for form, mathematics in ("markdown", r"\$\$\n.*\n\$\$"), ("html", r"<math.*?</math>"):
        ours, theirs = (re.findall(mathematics, getattr(e, form)()) for e in (explanation, usual))
        assert ours == theirs
    assert "\x1b" not in str(explanation) + explanation.markdown() + explanation.html()
    assert "<script" not in explanation.html()
    assert not re.search(
        r"(?<!\\)[<$]", explanation.markdown().replace("$$\n", "").replace("$$", "")
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"level": 95}, "level must lie between"),
        ({"alpha": 2}, "alpha must lie between"),
        ({"alternative": "both"}, "alternative must be"),
        ({"null": "a"}, "null must be a finite number"),
        ({"at": range(1000)}, "the limit for working each one out is 100"),
    ],
)
def test_refusals(trees, options, words):
    with refused(words):
        trees.explain(**options)


def one_line(explanation):
    return " ".join(str(explanation).split())
