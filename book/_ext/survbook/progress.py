"""List each chapter's checked exercises, so that any page can show the reader's progress."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from survbook.code_exercises import code_exercise
from survbook.search import plain

LIST = "exercise-list.js"
QUESTION = re.compile(r'<form [^>]*data-name="([^"]*)" data-version="([^"]*)"')


def exercises(app: Sphinx, page: str, tree: nodes.document) -> Iterator[dict[str, str]]:
    """Each question's form and code exercise: where it is, and the name under which work is kept.

    They are read from the doctree, since parsing each chapter's HTML takes a sixth of a rebuild.
    """
    numbers = app.env.toc_fignumbers.get(page, {}).get("exercise", {})
    for node in tree.findall(nodes.Element):
        names = QUESTION.findall(node.astext()) if isinstance(node, nodes.raw) else []
        if isinstance(node, code_exercise):
            names = [(f"code:{node['key']}", "")]
        for key, version in names:
            box = node
            while box is not None and "exercise" not in box["classes"]:
                box = box.parent
            box = box or node
            anchor, heading = next(iter(box["ids"]), ""), box.next_node(nodes.title)
            title = plain(heading).split(" · ")[0] if heading else "Question"
            if number := numbers.get(anchor):
                title = f"Exercise {'.'.join(map(str, number))} {title}"
            title = " ".join(title.split())
            yield {"key": key, "version": version, "anchor": anchor, "title": title}


def setup(app: Sphinx) -> None:
    chapters: dict[str, dict[str, Any]] = {}

    def read_page(app: Sphinx, tree: nodes.document, page: str) -> None:
        if number := app.env.toc_secnumbers.get(page, {}).get(""):
            chapters[page] = {
                "url": f"{page}.html",
                "number": number[0],
                "title": app.env.titles[page].astext(),
                "exercises": list(exercises(app, page, tree)),
            }

    def write_list(app: Sphinx, error: Exception | None) -> None:
        """As a script, since from file:// a page can load nothing else. Every build writes all."""
        if app.builder.name == "html" and error is None:
            listed = sorted(chapters.values(), key=lambda chapter: chapter["number"])
            script = f"window.survteachChapters = {json.dumps(listed, ensure_ascii=False)};\n"
            (Path(app.outdir) / "_static" / LIST).write_text(script, encoding="utf-8")

    app.connect("doctree-resolved", read_page)
    app.connect("build-finished", write_list)
    app.add_css_file("progress.css")
    app.add_js_file("work.js", priority=400, loading_method="defer")  # before all that save work
    for script in (LIST, "progress.js"):
        app.add_js_file(script, priority=600, loading_method="defer")
