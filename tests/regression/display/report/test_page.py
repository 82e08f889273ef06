import html
import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image

import slopewise as sw
from tests.regression.fits import FITS, HOSTILE, hostile_fit, large
from tests.support import close, refused

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
AT = [20, 90]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Open a file. Any request, console message, dialog or exception on the page is a failure."""
    page, trouble = browser.new_page(), []
    page.on("request", lambda r: r.is_navigation_request() or trouble.append(r.url[:80]))
    for event in "console", "pageerror", "dialog":
        page.on(event, trouble.append)

    def open_file(path, width=1280):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def trees_report(trees, tmp_path_factory):
    return trees.report(tmp_path_factory.mktemp("report") / "trees.html", at=AT)


@pytest.fixture(scope="module")
def hostile_report(tmp_path_factory):
    name = "".join(HOSTILE) + "'\"" + "w" * 80
    return hostile_fit(name).report(tmp_path_factory.mktemp("report") / "names.html", at=4)


def words(path):
    """What the page says, without its worked solution."""
    page = re.sub(r"<(style|script|details).*?</\1>", "", path.read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def call_in(path):
    return html.unescape(re.search(r"<pre>(.*)</pre>", path.read_text("utf-8"), re.S)[1])


def test_nothing_scrolls_sideways(visit, trees_report, hostile_report):
    for path in trees_report, hostile_report:
        page = visit(path)
        page.click("summary")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        for width in 320, 390, 768, 1280:
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator("figure:visible").count() == 6


def test_the_numbers_are_the_librarys(visit, trees, trees_report):
    page = visit(trees_report)

    def numbers(selector):
        cells = page.locator(f"{selector} td:not(.words)").all_inner_texts()
        return [float(cell) for cell in cells if cell not in ("", "yes", "no")]

    def values(table):
        return [value for row in table.rows() for value in row if value is not None]

    limits = "estimate", "std_error", "conf_low", "conf_high"
    unusual = "fitted", "residual", "studentized_deleted", "leverage", "cooks_distance"
    predictions = trees.mean_response(AT).vstack(trees.predict(AT))
    close(numbers("#coefficients"), values(trees.coefficients().drop("term")), 2e-4)
    close(numbers("#anova"), values(trees.anova().drop("source")), 1e-4)
    close(numbers("#predictions"), values(predictions.select(limits)), 5e-5)
    close(numbers("#unusual"), values(trees.unusual().select(unusual)), 5e-4)
    tiles = page.locator(".tiles .value").all_inner_texts()
    close(tiles, [trees.slope.estimate, trees.f_test().p_value, trees.r_squared, trees.sigma], 5e-4)
    findings = [" ".join(text.split()) for text in page.locator(".card p").all_inner_texts()]
    assert [text.split(". ", 1)[1] for text in findings] == trees.check()["finding"].to_list()
    assert page.locator(".card .concern b").all_inner_texts() == ["Linearity."]


@pytest.mark.parametrize("width", [390, 1280])
def test_hovering_over_a_point_names_its_row(visit, trees_report, width):
    """The ring around row 30 is found by its colour, and not from what the page believes."""
    page = visit(trees_report, width)
    for figure in page.locator("figure:visible").all():
        pixels = np.asarray(Image.open(io.BytesIO(figure.screenshot())).convert("RGB"), int)
        orange = (pixels[..., 0] - pixels[..., 2] > 90)[: int(0.88 * len(pixels))]
        down, across = np.median(np.argwhere(orange), axis=0)
        figure.hover(position={"x": across, "y": down})
        page.wait_for_timeout(30)
        figure.hover(position={"x": across, "y": down + 0.5})  # scrolling there hid the tip
        assert page.inner_text("#tip") == "Row 30\nVolume: 77\nGirth: 20.6"
    page.mouse.move(0, 0)
    assert page.is_hidden("#tip")


def test_names_stay_text(visit, hostile_report):
    page = visit(hostile_report)
    assert page.inner_text("h1").startswith(r"<script>alert(1)</script>a_b$^2$=1+1\x1b[31mred温度")
    assert page.locator("script").count() == 1
    assert "\x1b" not in hostile_report.read_text("utf-8")


def test_the_worked_solution_is_folded_and_prints_only_if_opened(visit, trees_report):
    page = visit(trees_report)
    assert page.locator("math:visible").count() == 0
    page.click("summary")
    assert page.locator("math:visible").count() > 100
    page.click("summary")
    page.emulate_media(media="print")
    assert page.is_hidden("#solution") and page.is_visible("#coefficients")


def test_a_million_rows_make_a_small_file(tmp_path):
    path = large(10**6).report(tmp_path / "large.html")
    assert path.stat().st_size < 3e6
    assert "1,000,000 rows used" in words(path) and "500000 large residual" in words(path)


@pytest.mark.parametrize(
    ("case", "said", "unsaid"),
    [
        ("dated", "week from 2024-01-01 to 2025-02-17", "flattens"),
        ("two predictors", "rises by 0.3393 per unit of Height", "flattens"),
        ("five rows", "too few rows to check", "no concern"),
        ("mean", "The mean of y is 5.557", "R²"),
        ("constant", "y is constant", "Chance alone"),
        ("figures", "cannot be checked without the rows", "Diagnostic plots"),
        ("robust, undefined", "They are undefined here", "Chance alone"),
    ],
)
def test_says_what_applies_to_this_fit(case, said, unsaid, tmp_path):
    text = words(FITS[case]().report(tmp_path / "report.html"))
    assert said in text and unsaid not in text


def test_predictions_of_a_transformed_response_say_their_scale(tmp_path):
    text = words(FITS["logs"]().report(tmp_path / "report.html", at=12))
    assert "A new observation of log(Volume)" in text and "12 3.11339" in text


def test_cautions(trees_report):
    for caution in "A high R²", "Volume from 10.2 to 77", "not show cause", "family", "flattens":
        assert caution in words(trees_report)


def test_the_call_makes_the_same_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a.csv", "b.csv":
        sw.example("cars").write_csv(name)
    cars = sw.read(["a.csv", "b.csv"], missing="120")
    fit = sw.fit(cars, y="dist", x="speed", degree=2, weights=sw.inverse_x())
    path = fit.report(tmp_path / "cars.html", at=np.array([5, 9]), level=0.9)
    before, call = words(path), call_in(path)
    assert tmp_path.name not in path.read_text("utf-8")
    path.unlink()
    exec(call, {})
    assert words(path) == before


def test_a_refusal_leaves_the_old_file(trees, tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    with refused("level must lie"):
        trees.report(path, level=95)
    with refused("must end in .html"):
        trees.report(tmp_path / "report.pdf")
    with refused("Cannot write"):
        trees.report(tmp_path / "absent" / "report.html")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
