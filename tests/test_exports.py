import ast
from pathlib import Path

import slopewise as sw


def test_type_checkers_see_the_names_that_exist():
    stub = ast.parse(Path(sw.__file__).with_suffix(".pyi").read_text())
    (declared,) = (node.value for node in stub.body if isinstance(node, ast.Assign))
    assert set(ast.literal_eval(declared)) == {name for name in sw.__all__ if getattr(sw, name)}
