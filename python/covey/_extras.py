"""Optional dependencies, imported on use."""

from importlib import import_module
from typing import Any


def need(module: str, extra: str) -> Any:
    """Import a module, or say which extra installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module.partition('.')[0]}, which covey's '{extra}' extra installs: "
            f'pip install ".[{extra}]" in the covey folder'
        ) from error
