"""Exact, complete and self-explaining inference in linear regression and correlation."""

import ast
import pkgutil

import lazy_loader

__version__ = "0.2.0"


def _public_names() -> dict[str, list[str]]:
    """Those of __init__.pyi, by module. It is read as a resource, since it may be in a zip file."""
    stub = ast.parse(pkgutil.get_data(__name__, "__init__.pyi") or b"")
    imports = (node for node in stub.body if isinstance(node, ast.ImportFrom))
    return {node.module or "": [alias.name for alias in node.names] for node in imports}


# Each name is imported on first use, so that a script pays only for what it calls.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs=_public_names())
