"""Make the README's pictures: ``python -m scripts.make_readme_images``, with ``chromium``."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import slopewise as sw
from scripts.browser import launch

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def top_of_report(fit):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 1080, "height": 900}, device_scale_factor=1.5)
        page.goto(fit.report(Path(folder, "report.html")).as_uri())
        box = page.locator("#glance").bounding_box()
        area = {"x": 0, "y": 0, "width": 1080, "height": box["y"] + box["height"] + 16}
        return page.screenshot(clip=area, full_page=True)


def keep(png, name):
    """With a palette, which makes the file about a third of the size."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        IMAGES / name, optimize=True
    )


trees = sw.fit(sw.example("trees"), y="Girth", x="Volume")
plot = io.BytesIO()
trees.plot().savefig(plot, format="png", dpi=150)
IMAGES.mkdir(parents=True, exist_ok=True)
keep(plot.getvalue(), "fit.png")
keep(top_of_report(trees), "report.png")
