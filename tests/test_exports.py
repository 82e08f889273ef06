import ast
import inspect
import re
from pathlib import Path

import pytest

import slopewise as sw


def test_type_checkers_see_the_names_that_exist():
    stub = ast.parse(Path(sw.__file__).with_suffix(".pyi").read_text())
    (declared,) = (node.value for node in stub.body if isinstance(node, ast.Assign))
    assert set(ast.literal_eval(declared)) == {name for name in sw.__all__ if getattr(sw, name)}


def public_callables():
    for name in sw.__all__:
        item = getattr(sw, name)
        if not inspect.isclass(item):
            yield item
        elif item is not sw.Source:  # which is only to be passed on
            for member, value in inspect.getmembers(item, inspect.isfunction):
                if member[0] != "_" and value.__module__.startswith("slopewise"):
                    yield value


@pytest.mark.parametrize(
    "function", dict.fromkeys(public_callables()), ids=lambda f: f.__qualname__
)
def test_every_parameter_and_result_is_described_and_typed(function):
    signature, text = inspect.signature(function), inspect.getdoc(function)
    parameters = {name: each for name, each in signature.parameters.items() if name != "self"}
    section = re.search(r"^Parameters\n-+\n(.*?)\n\n", text + "\n\n", re.MULTILINE | re.DOTALL)
    lines = re.findall(r"^\S.*", section[1] if section else "", re.MULTILINE)
    assert sorted(re.findall(r"\w+", " ".join(lines))) == sorted(parameters)
    assert ("\nReturns\n" in text) == (signature.return_annotation is not None)
    assert not [name for name, each in parameters.items() if "Any" in str(each.annotation)]


@pytest.mark.parametrize("name", sw.__all__)
def test_every_name_has_an_example_and_its_place_in_the_reference(name):
    assert "\nExamples\n" in inspect.getdoc(getattr(sw, name))
    pages = (Path(__file__).parents[1] / "docs" / "reference").glob("*.md")
    assert "".join(page.read_text("utf-8") for page in pages).count(f"::: slopewise.{name}\n") == 1
