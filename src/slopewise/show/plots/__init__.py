"""What pictures are drawn with. Import these modules only when a picture is wanted."""

import os
import sys
from contextlib import suppress

# A notebook passes its backend on to programs whose Python may lack it, and Matplotlib then cannot
# be imported at all. Our figures need no backend.
if "matplotlib" not in sys.modules and (_backend := os.environ.pop("MPLBACKEND", None)):
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = _backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = _backend
