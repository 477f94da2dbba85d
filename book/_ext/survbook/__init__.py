"""The Sphinx extension that builds this book. docs/building.md says what it gives an author."""

import atexit
import gc
from importlib import import_module

from sphinx.application import Sphinx

PARTS = (
    "api",
    "calc",
    "citations",
    "code_exercises",
    "download",
    "exercises",
    "explorers",
    "figures",
    "folding",
    "freshness",
    "general_index",
    "kernel",
    "mathjax",
    "numref",
    "progress",
    "search",
    "writing",
)


def setup(app: Sphinx) -> None:
    # Doctrees are millions of objects in cycles, which Python would spend half a rebuild searching
    # for garbage and freeing. It still collects while pages run, since kernels hold sockets.
    gc.set_threshold(100_000)
    app.connect("env-updated", lambda app, env: gc.disable())
    atexit.register(gc.freeze)
    for part in PARTS:
        import_module(f"{__name__}.{part}").setup(app)
