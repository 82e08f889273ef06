"""The page, used in a browser."""

import re
import shlex

import docx
import pytest

import slopewise as sw
from tests.lab.test_runs import SHEET

STUDY = "Month,Assay,Batch\n" + "".join(
    f"{t},{100 + b - t / 5 + (-1) ** t / 10},B{b}\n" for b in (1, 2) for t in (0, 3, 6, 9, 12)
)
PAIRS = "Old,New\n" + "".join(f"{i / 2},{i * 0.55 + (-1) ** i / 10:.2f}\n" for i in range(2, 20))


class User:
    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.wait_for_selector("#busy", state="hidden")
        return self

    def upload(self, text, name="data.csv"):
        file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
        self.page.set_input_files("#file", file)
        return self.wait()

    def choose(self, selector, value):
        self.page.select_option(selector, value)
        return self.wait()

    def press(self, text):
        self.page.get_by_role("button", name=text).first.click()
        return self.wait()

    def set(self, name, value):
        control = self.page.locator(f"aside [name={name}]")
        kind = control.evaluate("control => control.type")
        if kind == "fieldset":
            control.get_by_label(value).click()
        elif kind == "text":
            control.fill(value)
            control.press("Tab")
        else:
            control.select_option(value)
        return self.wait()

    def reads(self, selector):
        return " ".join(self.page.inner_text(selector).split())


@pytest.fixture
def user(browser, served):
    """Any further request, console message, dialog or exception on the page is a failure."""
    page, trouble = browser.new_page(viewport={"width": 1400, "height": 1000}), []
    page.on("request", lambda r: r.is_navigation_request() or trouble.append(r.url[:80]))
    for event in "console", "pageerror", "dialog":
        page.on(event, trouble.append)
    page.goto(served.address)
    yield User(page).wait()
    page.close()
    assert trouble == []


@pytest.mark.parametrize(
    ("text", "job", "choices", "said"),
    [
        (PAIRS, "regression", {}, "On average, New rises"),
        (PAIRS, "regression", {"degree": "2"}, "Old^2"),
        (STUDY, "regression", {"x": "Batch"}, "Compared with Batch B1"),
        (STUDY, "regression", {"by": "Batch"}, "2 groups"),
        (PAIRS, "correlation", {"method": "spearman"}, "Spearman"),
        (
            SHEET,
            "calibration",
            {"y": "Area", "x": "Conc", "role": "Type", "dilution": "Dilution"},
            "weighted by 1/x^2",
        ),
        (PAIRS, "comparison", {"method": "deming"}, "proportional bias"),
        (STUDY, "stability", {"by": "Batch", "lower": "97"}, "Shelf life: Month"),
    ],
)
def test_each_analysis_and_its_code(
    user, text, job, choices, said, run, tmp_path, monkeypatch, capsys
):
    user.upload(text).choose("#job", job)
    for name, value in choices.items():
        user.set(name, value)
    user.press(re.compile("^Line 5$")).press("Take it away")
    assert said in user.reads("#answer")
    assert user.page.evaluate("document.querySelector('#plot img').naturalWidth") > 0
    assert "Left out: Line 5" in user.reads("#changes")

    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(text)
    exec(user.page.inner_text("#python"), {})
    printed = capsys.readouterr().out
    command = shlex.split(user.page.inner_text("#command"))
    assert "--without" in command
    figures = re.findall(r"\d+\.\d{2,}", user.reads("#answer"))[:2]
    assert figures
    for output in printed, run(*command[1:]).stdout:
        assert "Left out by choice: line 5 of the file" in output
        assert all(figure in output for figure in figures)


def test_a_click_leaves_a_row_out_and_the_report_says_so(user):
    page = user.choose("#example", "cars").page
    box, (row, across, down, _) = (
        page.locator("#plot img").bounding_box(),
        page.evaluate("points[48]"),
    )
    page.mouse.move(
        x := box["x"] + box["width"] * across / 1000, y := box["y"] + box["height"] * down / 1000
    )
    assert (row, user.reads("#tip")) == (48, "Line 50 speed: 24 dist: 120")
    page.mouse.click(x, y)
    slope = sw.fit(sw.example("cars"), y="dist", x="speed").without(48).slope.estimate
    assert f"{slope:.6g} speed" in user.wait().reads("#answer")
    user.press("Take it away")
    with page.expect_download() as download:
        user.press("Word")
    assert "row 48 left out" in " ".join(
        p.text for p in docx.Document(download.value.path()).paragraphs
    )
    assert "3.93241 speed" in user.press("Line 50 ×").reads("#answer")


def test_a_remedy_is_a_button_and_can_be_undone(user):
    user.choose("#example", "trees").set("y", "Volume").press("Taking the logarithms")
    assert user.reads("#answer").startswith("log(Volume) =")
    user.press("Predictions").page.fill("#at input", "10")
    user.page.keyboard.press("Tab")
    assert "15.06" in user.wait().reads("#part")
    assert user.press("Undo").reads("#answer").startswith("Volume =")


def test_the_further_parts(user):
    user.choose("#example", "cars")
    assert "Std. error" in user.press("Tables").reads("#part")
    assert "Unusual rows" in user.press("Diagnostics").reads("#part")
    assert "The least-squares line" in user.press("Worked solution").reads("#part")
    user.press("Predictions").page.fill("#at input", "10; 20")
    user.page.keyboard.press("Tab")
    assert "21.745" in user.wait().reads("#part")


def test_a_refusal_keeps_the_data_and_its_remedy_is_a_control(user):
    user.page.fill("#paste", "dose\tsignal\n1\t2.1\n2\t<LOD\n3\t6.2\n4\t7.9\n5\t10.1\n")
    user.wait()
    assert "'<LOD' in line 3 of pasted.txt" in user.reads("#refusal")
    assert "<LOD" in user.reads("#data")
    assert "4 rows used, 1 dropped" in user.press("Use “Cells that mean").reads("#answer")
    assert "number, 1 missing" in user.reads("#data")


def test_names_and_cells_stay_text(user):
    name = "<img src=x onerror=alert(1)>"
    user.upload(f"{name},y,note\n1,2,<b>a</b>\n2,4.1,b\n3,5.8,c\n4,8.3,d\n", "<i>.csv").press(
        "Tables"
    )
    for selector in "#answer", "#data", "#part", "#controls":
        assert name in user.reads(selector)
    assert user.page.locator("img, b, i").count() == 1


@pytest.mark.parametrize("width", [768, 1024, 1400])
def test_nothing_scrolls_sideways(user, width):
    user.page.set_viewport_size({"width": width, "height": 1000})
    user.choose("#example", "penguins").press("Tables")
    assert user.page.evaluate("document.documentElement.scrollWidth") <= width


def test_choices_outlast_another_analysis_and_a_reading_option(user):
    user.upload(STUDY, "März, #2.csv").choose("#job", "stability").set("by", "Batch").set(
        "lower", "97,5"
    )
    before = user.press(re.compile("^Line 5$")).reads("#answer")
    user.choose("#job", "correlation").choose("#job", "stability").page.click("#reading summary")
    assert user.set("missing", "n.d.").reads("#answer") == before
    assert "'März, #2.csv'" in user.press("Take it away").reads("#python")


def test_a_file_can_be_dropped(user):
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    user.page.evaluate(drop, PAIRS)
    assert user.wait().reads("#data h2") == "dropped.csv: 18 rows"
