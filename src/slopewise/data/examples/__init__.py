"""Small public data sets. CREDITS.md, beside them, gives their sources."""

from pathlib import Path
from typing import Literal

from slopewise.errors import require_choice

Example = Literal["trees", "cars", "anscombe"]


def example_path(name: str) -> Path:
    require_choice("The example", name, Example)
    return Path(__file__).with_name(f"{name}.csv")
