import pytest

TREES = ("example:trees", "-y", "Girth", "-x", "Volume")


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_explain(run, trees, form):
    result = run("explain", *TREES, "--at", 20, "--null", 0.2, "--level", 0.9, "--format", form)
    assert result.stdout == getattr(trees.explain(20, null=0.2, level=0.9), form)() + "\n"


def test_explain_summary_figures(run):
    result = run("explain", "--summary", "n=10, mean_x=1,mean_y=14.2,ss_x=10,ss_y=177.6,scp_xy=40")
    assert "MSE = SSE / (n − 2) = 17.6 / (10 − 2) = 2.2" in result.stdout
