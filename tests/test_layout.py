"""The shape of the source, which import-linter does not see."""

import ast
import re
from collections import Counter
from pathlib import Path

import slopewise

SOURCE, TESTS = Path(slopewise.__file__).parent, Path(__file__).parent
MODULES = [path for path in SOURCE.rglob("*.py") if not path.name.startswith("__")]
# These test the whole product, and not one module.
WHOLE = {"certified", "docs", "examples", "exports", "layout", "process", "textbook"}


def test_no_folder_is_a_heap():
    assert max(Counter(path.parent for path in MODULES).values()) <= 12


def test_no_two_classes_share_a_name():
    nodes = (node for path in MODULES for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_each_test_file_is_named_for_a_module():
    for test in TESTS.rglob("test_*.py"):
        module = SOURCE / test.relative_to(TESTS).with_name(test.name.removeprefix("test_"))
        assert module.exists() or (test.parent == TESTS and module.stem in WHOLE), test


def test_only_the_command_line_names_its_flags():
    others = [path for path in MODULES if SOURCE / "cli" not in path.parents]
    assert [path for path in others if re.search(r"\W--[a-z]", path.read_text("utf-8"))] == []
