"""Typeset the formulas in the API's entries, and link each entry to a page of its source."""

import inspect
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

FORMULAS = Path(__file__).parent.parent / "api-formulas.toml"
NOT_PROSE = (nodes.literal, nodes.FixedTextElement, nodes.math, addnodes.not_smartquotable)


def typeset(app: Sphinx, doctree: nodes.document) -> None:
    for entry in doctree.findall(addnodes.desc_content):
        app.env.note_dependency(str(FORMULAS))
        table = tomllib.loads(FORMULAS.read_text(encoding="utf-8"))
        longest = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
        for text in list(entry.findall(nodes.Text)):
            if not isinstance(text.parent, NOT_PROSE):
                parts = re.split(rf"(?<![\w/’-])({longest})(?![\w-])", text.replace("\n", " "))
                parts[1::2] = [table[formula].replace("$", "\f") for formula in parts[1::2]]
                pieces = enumerate("".join(parts).split("\f"))
                new = [nodes.math(text=part) if i % 2 else nodes.Text(part) for i, part in pieces]
                text.parent.replace(text, new)


def adopt(app: Sphinx, doctree: nodes.document) -> None:
    """Nodes from eval-rst belong to a scratch document, and would be saved with all the book's."""
    for node in doctree.findall():
        node.document = doctree


def link_sources(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """sphinx.ext.viewcode would give no link to an inherited method, such as a curve's summary."""
    for entry in doctree.findall(addnodes.desc_signature) if app.builder.format == "html" else ():
        found = resolve_name(f"{entry['module']}:{entry['fullname']}")
        found = getattr(found, "fget", getattr(found, "func", found))  # a property, cached or not
        vars(app.builder).setdefault("linked_modules", set()).add(found.__module__)
        uri = app.builder.get_relative_uri(page, f"source/{found.__module__}")
        line = inspect.getsourcelines(found)[1]
        entry += nodes.reference(text="[source]", refuri=f"{uri}#L-{line}", classes=["source"])


def source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    for module in sorted(vars(app.builder).get("linked_modules", ())):
        source = inspect.getsource(resolve_name(f"{module}:"))
        code = vars(app.builder)["highlighter"].highlight_block(source, "python", linespans="L")
        title = module.replace(".", "/") + ".py"
        body = f'<section id="source"><h1>{title}</h1>{code}</section>'
        yield f"source/{module}", {"title": title, "body": body}, "page.html"


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", typeset)
    app.connect("doctree-read", adopt)
    app.connect("doctree-resolved", link_sources, priority=600)  # after the search has its text
    app.connect("html-collect-pages", source_pages)
