"""One HTML file that needs no network: its templates, its drawings, and a page for any Document."""

import base64
from typing import NamedTuple, TypeGuard

import jinja2
from markupsafe import Markup

from slopewise.show.elements import Elements, Heading, Section
from slopewise.show.escaping import printable
from slopewise.show.renderers.html import as_html
from slopewise.show.report.contents import Contents, Illustration


class Drawing(NamedTuple):
    source: str
    description: str
    width: int

    @staticmethod
    def of(picture: Illustration) -> "Drawing":
        """As an image, nothing in it can run, or clash with the page or with another."""
        code = base64.b64encode(picture.saved("svg").getvalue()).decode()
        width = round(100 * picture.figure.get_figwidth())
        return Drawing(f"data:image/svg+xml;base64,{code}", picture.description, width)


def template(name: str, *packages: str) -> jinja2.Template:
    """One from these packages, which may use the parts that are here."""
    loaders = [jinja2.PackageLoader(each, "") for each in (*packages, "slopewise.show.report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if _is_text(value) else value,
    )
    environment.tests["heading"] = lambda block: isinstance(block, Heading | Section)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name, globals={"blocks": _blocks})


def document_page(contents: Contents) -> str:
    parts = [
        Drawing.of(part) if isinstance(part, Illustration) else part for part in contents.parts
    ]
    return template("document.html").render(
        kicker=contents.kind,
        title=contents.title,
        parts=parts,
        provenance=contents.provenance,
        call=contents.call.splitlines(),
    )


def _blocks(elements: Elements) -> Markup:
    return Markup(as_html(elements, "h3"))


def _is_text(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and not isinstance(value, Markup)
