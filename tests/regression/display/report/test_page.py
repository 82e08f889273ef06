import html
import io
import json
import re

import numpy as np
import polars as pl
import pytest
from PIL import Image

import slopewise as sw
from tests.regression.fits import FITS, HOSTILE, hostile_fit, large
from tests.support import close, refused

AT = [20, 90]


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
        pixels = np.asarray(
            Image.open(io.BytesIO(figure.locator("img").screenshot())).convert("RGB"), int
        )
        orange = (pixels[..., 0] - pixels[..., 2] > 90)[: int(0.88 * len(pixels))]
        down, across = np.median(np.argwhere(orange), axis=0)
        figure.hover(position={"x": across, "y": down})
        page.wait_for_timeout(30)
        figure.hover(position={"x": across, "y": down + 0.5})  # scrolling there hid the tip
        assert page.inner_text("#tip") == "Row 30\nGirth: 20.6\nVolume: 77"
    page.mouse.move(0, 0)
    assert page.is_hidden("#tip")


def test_names_stay_text(visit, hostile_report):
    page = visit(hostile_report)
    assert page.inner_text("h1").startswith(r"<script>alert(1)</script>a_b$^2$=1+1\x1b[31mred温度")
    assert page.locator("script").count() == 1
    assert "\x1b" not in hostile_report.read_text("utf-8")


def test_the_worked_solution_is_folded_but_prints(visit, trees_report):
    page = visit(trees_report)
    assert page.locator("math:visible").count() == 0
    page.click("summary")
    assert page.locator("math:visible").count() > 100
    page.click("summary")
    page.emulate_media(media="print")
    assert page.locator("#solution .step").first.bounding_box()["height"] > 0
    assert page.evaluate("document.querySelector('math').checkVisibility()")
    assert page.is_hidden("nav")


def test_a_million_rows_make_a_small_file(tmp_path):
    path = large(10**6).report(tmp_path / "large.html")
    assert path.stat().st_size < 3e6
    assert "1,000,000 rows used" in words(path) and re.search(
        r"500000 [^a-z]* large residual", words(path).replace("e-", "").replace("e+", "")
    )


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
    with refused("must end in .html, .docx"):
        trees.report(tmp_path / "report.pdf")
    with refused("Cannot write"):
        trees.report(tmp_path / "absent" / "report.html")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


# The numbers that are on two lines, or not wholly within the page and their table.
BROKEN = """() => [...document.querySelectorAll("td.figure")].filter(cell => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    const lines = [...range.getClientRects()];
    const table = cell.closest("table").getBoundingClientRect();
    const edge = Math.min(table.right, document.documentElement.clientWidth) + 1;
    return lines.length > 1 || lines.some(line => line.right > edge);
}).map(cell => cell.textContent)"""


@pytest.fixture(scope="module")
def long_report(tmp_path_factory):
    folder, trees = tmp_path_factory.mktemp("long"), sw.example("trees")
    names = [f"{each} of the tree as measured in the survey of that year" for each in "ABCD"]
    columns = trees["Volume"] * 12345, trees["Girth"], trees["Height"], np.arange(31) % 7 * 1e-3
    pl.DataFrame(dict(zip(names, columns, strict=True))).write_csv(folder / "trees.csv")
    fit = sw.fit(folder / "trees.csv", y=names[0], x=names[1:])
    at = dict(zip(names[1:], ([12, 500], [75, 75], [0.002, 0.002]), strict=True))
    return fit.report(folder / "long.html", at=at)


@pytest.mark.parametrize(
    ("width", "media"), [(390, "screen"), (768, "screen"), (1280, "screen"), (680, "print")]
)
def test_no_number_is_split_or_hidden(visit, long_report, trees_report, width, media):
    for path in long_report, trees_report:
        page = visit(path, width)
        page.evaluate("document.querySelector('details').open = true")
        page.emulate_media(media=media)
        assert page.locator("td.figure:visible").count() > 100
        assert page.evaluate(BROKEN) == []


def test_a_far_prediction_stands_out(visit, long_report):
    page = visit(long_report)
    assert "1 of the 2 points asked for lies outside" in page.inner_text("#answer")
    assert [t.split()[0] for t in page.locator("tr.flagged").all_inner_texts()] == ["500"] * 2
    page.click("nav >> text=Cautions")
    assert page.locator("#cautions").bounding_box()["y"] < 900


def test_a_table_and_a_figure_can_be_taken_away(visit, trees_report):
    page = visit(trees_report, 683)
    page.evaluate("void (navigator.clipboard.writeText = async text => { window.copied = text; })")
    page.click("#coefficients >> text=Copy table")
    header, _, slope = page.evaluate("window.copied").splitlines()
    assert (header.split("\t")[1], slope.split("\t")[:2]) == ("Estimate", ["Volume", "0.184632"])
    for link, start in ("Download CSV", "\ufeffTerm,Estimate"), ("Download figure", "<?xml"):
        with page.expect_download() as download:
            page.locator(f"text={link} >> visible=true").first.click()
        assert download.value.path().read_text("utf-8").startswith(start)


def test_one_touch_names_a_row_in_each_plot(browser, long_report):
    page = browser.new_page(has_touch=True, viewport={"width": 1280, "height": 3000})
    page.goto(long_report.as_uri())
    for figure in page.locator("figure:visible").all():
        row, across, down = json.loads(figure.get_attribute("data-points"))[-1]
        box = figure.locator("img").bounding_box()
        page.touchscreen.tap(
            box["x"] + box["width"] * across / 1000, box["y"] + box["height"] * down / 1000
        )
        assert page.is_visible("#tip")
        place, *values = page.inner_text("#tip").splitlines()
        assert (place, len(values)) == (f"Line {row + 2} (row {row})", 4)
    page.close()


def test_the_dark_theme(visit, trees_report):
    page = visit(trees_report)
    page.emulate_media(color_scheme="dark")
    assert np.median(Image.open(io.BytesIO(page.screenshot())).convert("L")) < 40


def test_the_command_line_advises_options(run, tmp_path):
    run("report", "example:trees", "-y", "Girth", "-x", "Volume", "-o", tmp_path / "r.html")
    text = words(tmp_path / "r.html")
    assert "--formula" in text
    assert "--method deming" in text
    assert not re.search(r"\w\(\)|sw\.|\w='", text)
