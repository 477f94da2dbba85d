"""How a page's code is run: the kernel's settings, the order of cells, and what is a failure."""

import importlib
import os
import re
from pathlib import Path

import myst_nb.sphinx_
from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

logger = logging.getLogger(__name__)

# Without a date or random ids, an unchanged figure keeps its file name from build to build.
PROFILE = """\
c.InlineBackend.figure_formats = ["svg"]
c.InlineBackend.print_figure_kwargs = {"bbox_inches": "tight", "metadata": {"Date": None}}
c.InlineBackend.rc = {"svg.hashsalt": "survteach"}
c.HistoryManager.enabled = False
c.IPKernelApp.log_level = "ERROR"
"""
PLOT_OBJECT = re.compile(r"(array\()?[\[(]*(<Axes|<matplotlib\.|Text\()")


def cell_problems(cell: NotebookNode) -> list[str]:
    """What is wrong with the outputs of a cell that ran, whether or not the page shows them."""
    tags = cell.metadata.get("tags", [])
    problems = []
    for output in cell.get("outputs", []):
        if output.get("name") == "stderr" and "expect-stderr" not in tags:
            problems.append(f"the cell wrote to stderr:\n{output.text}")
        if PLOT_OBJECT.match(output.get("data", {}).get("text/plain", "")):
            problems.append("the cell prints a matplotlib object: end its last line with ';'")
    return problems


class Renderer(myst_nb.sphinx_.SphinxNbRenderer):  # type: ignore[misc]  # it has no types
    """myst-nb runs a cell only on reaching one that is shown; this runs removed ones in turn."""

    def render_nb_cell_markdown(self, token: SyntaxTreeNode) -> None:
        self.nb_client.code_cell_outputs(token.meta["index"])
        super().render_nb_cell_markdown(token)

    def render_nb_cell_code(self, token: SyntaxTreeNode) -> None:
        """Timing decides where a stream is cut, and myst-nb would end a line at each cut."""
        _, outputs = self.nb_client.code_cell_outputs(token.meta["index"])
        for name in ("stdout", "stderr"):
            if pieces := [output for output in outputs if output.get("name") == name]:
                pieces[0].text = "".join(piece.text for piece in pieces)
                outputs[:] = [one for one in outputs if one is pieces[0] or one.get("name") != name]
        super().render_nb_cell_code(token)

    def render_nb_finalise(self, token: SyntaxTreeNode) -> None:
        client, env = self.nb_client, self.sphinx_env
        cells = client.notebook.cells
        client.code_cell_outputs(len(cells) - 1)
        for index, cell in enumerate(cells):
            for problem in cell_problems(cell):
                logger.warning("%s", problem, location=(env.docname, client.cell_line(index)))
        # The doctree lacks the source of removed cells, and the notebook download needs it.
        self.document["code_cells"], in_solution = {}, False
        for index, cell in enumerate(cells):
            if cell.cell_type == "code":
                tags = [*cell.metadata.get("tags", []), *["solution"] * in_solution]
                self.document["code_cells"][index] = cell.source, tags
            elif gates := re.findall(r"^[`:]{3,}\{solution-(start|end)\}", cell.source, re.M):
                in_solution = gates[-1] == "start"
        super().render_nb_finalise(token)


def prepare_kernels(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Set the environment that kernels inherit, with a profile of the book's own."""
    home = Path(app.doctreedir) / "ipython"
    (home / "profile_default").mkdir(parents=True, exist_ok=True)
    (home / "profile_default" / "ipython_kernel_config.py").write_text(PROFILE, encoding="utf-8")
    os.environ.update(IPYTHONDIR=str(home), SURVTEACH_STATIC="1", TQDM_DISABLE="1")
    os.environ.pop("MPLBACKEND", None)
    if docnames:
        # On a new machine matplotlib builds its font cache, and says so on stderr.
        importlib.import_module("matplotlib.font_manager")


def setup(app: Sphinx) -> None:
    # myst-nb has no setting for this class.
    myst_nb.sphinx_.SphinxNbRenderer = Renderer
    app.connect("env-before-read-docs", prepare_kernels)
