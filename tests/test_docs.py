"""Every example in the README and the manual runs, and prints what the page shows."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples(page, run, tmp_path, monkeypatch):
    """Blocks run in order, in one folder. A command's output is checked where any is shown."""
    monkeypatch.chdir(tmp_path)
    names = {}
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            for session in re.split(r"^\$ slopewise ", code, flags=re.MULTILINE)[1:]:
                command, _, shown = session.replace("\\\n", "").partition("\n")
                result = run(*shlex.split(command))
                assert (result.exit_code == 0) != shown.startswith("Error"), result.output
                checker = doctest.OutputChecker()
                assert not shown.strip() or checker.check_output(shown, result.output, FLAGS), (
                    result.output
                )
