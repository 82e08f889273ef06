"""What only a process of its own can show."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import slopewise as sw

import matplotlib

FIT = "import slopewise as sw; fit = sw.fit('example:cars', y='dist', x='speed')\n"
COMPILED = "from slopewise.numerics.kernels import runner; runner.PATIENCE = 0\n"
ONE_KERNEL = COMPILED + (
    "import numpy as np; from slopewise.numerics.ranks.inversions import inversions\n"
    "print(inversions(np.array([2, 0, 1]), 3))"
)


def python(*arguments, cwd=None, **settings):
    command = [sys.executable, *map(str, arguments)]
    run = subprocess.run(
        command, env=os.environ | settings, capture_output=True, timeout=120, cwd=cwd
    )
    assert run.returncode == 0, run.stderr.decode()[-2000:]
    return run.stdout.decode()


def test_redirected_output_is_utf_8_and_labels_join_back(tmp_path):
    labels = ["Łódź", "می\u200cرود", "-0.5", "+/-"]
    rows = "".join(f"{label},{x},{x * x}\n" for label in labels for x in (1, 2, 3))
    (path := tmp_path / "a.csv").write_text(f"g,x,y\n{rows}", "utf-8")
    model, narrow = [path, "-y", "y", "-x", "x"], {"PYTHONIOENCODING": "cp1252"}
    table = python("-m", "slopewise", "fit", *model, "--by", "g", "--format", "csv", **narrow)
    assert {line.split(",")[0] for line in table.splitlines()[1:]} == set(labels)
    assert "b₁ = SCP_XY / SS_X" in python("-m", "slopewise", "explain", *model, **narrow)


def test_a_damaged_cache_is_compiled_anew(tmp_path):
    assert python("-c", ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path)).strip() == "[0 1 1]"
    for suffix in "nbc", "nbi":
        files = list(tmp_path.rglob(f"*.{suffix}"))
        assert files
        for file in files:
            file.write_bytes(file.read_bytes()[:20])
        assert python("-c", ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path)).strip() == "[0 1 1]"
    for file in files:  # as good as unwritable, even for root
        assert file.stat().st_size > 20
        file.unlink()
        file.mkdir()
    assert python("-c", ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path)).strip() == "[0 1 1]"


ONE_JOB = """
import sys, numpy as np, slopewise as sw
random = np.random.default_rng(0)
x, g = random.uniform(1, 9, 100_000), random.integers(0, 50, 100_000)
y = np.exp(x / 4 + random.normal(size=100_000) / 9).round(4)
fit = sw.fit(x=x, y=y)
str(fit), fit.diagnostics(), sw.fit_groups(x=x, y=y, by=g.astype(str))
str(sw.correlate(x=x, y=y, method="spearman"))
print("numba" in sys.modules)
"""
A_LOOP = """
import io, sys, numpy as np
from slopewise.numerics.exact.expand import split_integers
sys.stderr = terminal = io.StringIO()
terminal.isatty = lambda: True
for _ in range(30_000):
    split_integers(np.arange(31), 0.0, 7.0, *np.empty((2, 31)))
print("numba" in sys.modules, "Compiling" in terminal.getvalue())
"""


def test_one_job_never_loads_the_compiler(tmp_path):
    assert python("-c", ONE_JOB, NUMBA_CACHE_DIR=str(tmp_path)).strip() == "False"


def test_a_loop_earns_compiled_code_once_and_a_terminal_is_told(tmp_path):
    for expected in "True True", "True False":
        assert python("-c", A_LOOP, NUMBA_CACHE_DIR=str(tmp_path)).strip() == expected


def test_importing_from_a_zip(tmp_path):
    source = Path(sw.__file__).parent
    with zipfile.ZipFile(archive := tmp_path / "code.zip", "w") as packed:
        for path in source.rglob("*"):
            if "__pycache__" not in path.parts:
                packed.write(path, path.relative_to(source.parent))
    script = f"{FIT}sw.example('cars'); fit.report('a.html'); print(sw.__file__)\n{ONE_KERNEL}"
    settings = {"PYTHONPATH": str(archive), "XDG_CACHE_HOME": str(tmp_path)}
    assert "code.zip" in python("-c", script, cwd=tmp_path, **settings)


FORKED = """
import os, signal, numpy as np
x = np.arange(30.0)
fit = sw.fit(x=x, y=np.sin(x) + x)
str(fit)
for call in [
    "str(sw.fit(x=x, y=np.cos(x)))", "str(fit.diagnose())", "fit.predict([1, 2])",
    "str(sw.correlate(x=x, y=np.cos(x)))", "sw.example('cars')",
    "sw.fit('example:cars', 'dist ~ speed')",
    "sw.fit_groups(x=x, y=x, by=x % 2)", "sw.fit({'x': x, 'g': ['a', 'b'] * 15}, 'x ~ g')",
    "sw.fit(x=['1,5', '2,5', '4'], y=[1, 3, 2])",
    "str(sw.correlation_matrix({'x': x, 'y': x * x}))",
    "sw.export(fit.diagnostics(), open(os.devnull, 'w'), format='csv')",
]:
    if not (child := os.fork()):
        signal.alarm(10)
        try:
            eval(call)
        except sw.SlopewiseError as error:
            os._exit("spawn" not in str(error) or call.startswith("str(sw.fit"))
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0, call
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere workers are spawned")
def test_a_forked_child_works_or_says_to_spawn():
    python("-c", FIT + FORKED)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_terminated_command_leaves_no_copy_of_its_input(tmp_path):
    command = [sys.executable, "-m", "slopewise", "fit", "-", "-y", "y", "-x", "x"]
    settings = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=settings) as process:
        process.stdin.write(b"x,y\n" + b"1,2\n" * 10**6)  # which returns once it is being copied
        process.stdin.flush()
        process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])


def test_overwriting_keeps_a_file_private(trees, tmp_path):
    (path := tmp_path / "fit.json").touch(0o600)
    assert trees.save(path).stat().st_mode & 0o777 == 0o600


def test_a_backend_that_this_python_lacks(tmp_path):
    python("-c", FIT + "fit.plot(path='a.png')", cwd=tmp_path, MPLBACKEND="inline_of_a_notebook")
    assert (tmp_path / "a.png").exists()


@pytest.mark.parametrize("kind", ["fit", "diagnostics"])
def test_the_users_style_changes_no_figure_of_ours(kind, trees, tmp_path):
    trees.plot(kind, path=tmp_path / "plain.png")
    with matplotlib.style.context(["dark_background", {"text.usetex": True, "font.size": 30}]):
        trees.plot(kind).savefig(tmp_path / "later.png", dpi=200)
        trees.plot(kind, path=tmp_path / "dark.png")
        assert matplotlib.rcParams["text.usetex"]
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1
