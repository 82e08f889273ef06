"""One HTML file that needs no network: its templates, its drawings, and a page for any Document."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import jinja2

from slopewise import __version__
from slopewise.errors import OptionError
from slopewise.show.elements import Elements, Heading
from slopewise.show.escaping import printable
from slopewise.typing import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Drawing(NamedTuple):
    source: str
    description: str
    width: int

    @staticmethod
    def of(figure: "Figure") -> "Drawing":
        """As an image, nothing in it can run, or clash with the page or with another."""
        from slopewise.show.plots.canvas import DPI

        drawing = io.BytesIO()
        figure.savefig(drawing, format="svg", dpi=DPI, metadata={"Date": None, "Creator": None})
        return Drawing(
            f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}",
            "; ".join(filter(None, (ax.get_title("left") for ax in figure.axes))),
            round(100 * figure.get_figwidth()),
        )


def template(name: str, *packages: str) -> jinja2.Template:
    """One from these packages, which may use the parts that are here."""
    loaders = [jinja2.PackageLoader(each, "") for each in (*packages, "slopewise.show.report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.tests["heading"] = lambda block: isinstance(block, Heading)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name, globals={"version": __version__})


def document_page(
    kicker: str, sections: Iterable[tuple[Elements, "Figure | None"]], source: str, call: str
) -> str:
    """The first section's first heading is the title, and each figure follows its section."""
    ((title, *first), drawing), *rest = [(e, f and Drawing.of(f)) for e, f in sections]
    assert isinstance(title, Heading)
    return template("document.html").render(
        kicker=kicker,
        title=title.text,
        sections=[(first, drawing), *rest],
        source=source,
        call=call.splitlines(),
    )


def require_html(path: PathLike) -> Path:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise OptionError(
            f"{str(path)!r} must end in .html. For a PDF, print the page from a browser."
        )
    return Path(path)
