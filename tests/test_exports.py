import ast
from pathlib import Path

import slopewise as sw


def test_type_checkers_see_the_names_that_exist():
    stub = ast.parse(Path(sw.__file__).with_suffix(".pyi").read_text())
    imports = (node for node in stub.body if isinstance(node, ast.ImportFrom))
    declared = {alias.name: node.module for node in imports for alias in node.names}
    assert declared == {name: getattr(sw, name).__module__ for name in sw.__all__}
