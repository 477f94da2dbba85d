"""The book's extension, tried on small books that have the real configuration."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from survbook.calc import typeset
from survteach.teaching.solution import unpack
from tools import browser
from tools.lint_cells import lint
from tools.preview import ROOT

GUIDE = (ROOT / "docs" / "building.md").read_text(encoding="utf-8")
SKELETON = re.search(r"`{5}markdown\n(.*?)`{5}", GUIDE, re.DOTALL)[1]
FRONT_MATTER = SKELETON[: SKELETON.index("(ch-bulbs)=")]


def cell(code, tag=None):
    tags = f":tags: [{tag}]\n" if tag else ""
    return f"```{{code-cell}} ipython3\n{tags}{code}\n```"


def chapter(*parts):
    return FRONT_MATTER + "\n\n".join(["# A chapter", *parts]) + "\n"


SECOND = chapter(
    cell("import os\nimport warnings\n\nfrom survteach.probe import x", "remove-cell"),
    "First {calc}`x:.1f`, static {calc}`os.environ['SURVTEACH_STATIC']`, see {eq}`eq-survival`.",
    cell("x = 7\nwarnings.warn('as announced')", "expect-stderr"),
    "| then | cost |\n|---|--:|\n| {calc}`x` | \\$5 for a*b |",
    "1. an item\n\n   $$\n   a &= b \\\\\n   &= c\n   $$",
    r"$\nosuchmacro$",
    cell("for piece in ['one ', 'line', '\\n', 'next']:\n    print(piece, end='', flush=True)"),
    "## A section\n\n(sec-inner)=\n### A subsection\n\nIt is in {numref}`Section %s <sec-inner>`.",
)


def configure(folder, address):
    config = (ROOT / "_config.yml").read_text(encoding="utf-8")
    config = re.sub("survteach_repository:.*", f"survteach_repository: {address}", config)
    (folder / "_config.yml").write_text(config, encoding="utf-8")


def make_book(folder, **pages):
    for name in ("book/_ext", "book/_static"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("python"))
    for name in ("book/references.bib", "book/bibliography.md"):
        shutil.copy(ROOT / name, folder / name)
    configure(folder, address='""')
    # A package of the book's own, which a test may change.
    (folder / "survteach/methods").mkdir(parents=True)
    (folder / "survteach/__init__.py").touch()
    (folder / "survteach/display").mkdir()
    shutil.copy(ROOT / "survteach/display/svg.py", folder / "survteach/display")
    (folder / "survteach/methods/kaplan_meier.py").write_text("def kaplan_meier(y): ...\n")
    (folder / "survteach/probe.py").write_text("x = -1.5")
    for name, text in {"index": "# Front", **pages}.items():
        (folder / f"book/{name}.md").write_text(text, encoding="utf-8")
    files = ", ".join(f"{{file: book/{name}}}" for name in pages)
    parts = f"[{{numbered: 2, chapters: [{files}]}}, {{chapters: [{{file: book/bibliography}}]}}]"
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: book/index\nparts: {parts}")
    return folder


def download(book, name):
    return nbformat.read(book / f"_build/html/notebooks/{name}.ipynb", as_version=4)


def prose(book, name):
    cells = download(book, name).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


@pytest.fixture(scope="module")
def book(tmp_path_factory, jupyter_book):
    folder = make_book(tmp_path_factory.mktemp("book"), one=SKELETON, two=SECOND)
    run = jupyter_book(folder, "-W")
    assert run.returncode == 0, run.stderr
    return folder


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("one", "# 1. How long does a bulb last?"),
        ("one", "## 1.1. The survival function"),
        ("one", "Of 5 bulbs, 60% outlast day 4 (Fig. 1.1)."),
        ("one", "**Fig. 1.1** Half the bulbs have failed by day 5, where $S(t)$"),
        ("one", "> **Definition 1.1 (Survival function)**"),
        ("one", r"> $$S(t) = \Pr(T > t). \tag{1.1}$$"),
        ("one", "Theorem 1.1 is from Section 1.1 of Chapter 1, How long"),
        ("one", "Kaplan and Meier (1958) allow for censoring, as does regression (Cox, 1972)."),
        ("one", "```python\ndef kaplan_meier("),
        ("one", "> **Exercise 1.1 (The mean life)**"),
        ("one", "<summary><b>Hint</b></summary>\n\nCut it"),
        ("one", "print(area)\n```\n\nSo the mean is 6.2 days.\n\n</details>"),
        ("one", "## References\n\n- Cox, D."),
        ("two", "First −1.5, static 1, see (1.1)."),
        ("two", "It is in Section 2.1."),
        ("two", "| :-- | --: |\n| 7 | \\\\$5 for a\\*b |"),
        ("two", "1. an item\n\n   $$\\begin{split} a &= b \\\\ &= c \\end{split}$$"),
    ],
)
def test_notebook_reads_as_the_page_does(book, name, text):
    assert text in prose(book, name)


def test_output_does_not_show_where_the_kernel_flushed_it(book):
    assert "one line\nnext\n" in (book / "_build/html/book/two.html").read_text(encoding="utf-8")


def test_notebook_folds_plots_and_solutions(book):
    code = [cell for cell in download(book, "one").cells if cell.cell_type == "code"]
    assert ["jupyter" in cell.metadata for cell in code] == [False, True, True]
    assert "area" not in code[-1].source
    solution = unpack(re.search(r'packed="(.*)"', code[-1].source)[1])
    assert [source for source, _ in solution["cells"]] == ["area = days.sum() / 5\nprint(area)"]
    assert "area" in solution["private"]
    assert "days" not in solution["private"]


def test_without_an_address_nothing_is_launched_or_installed(book):
    assert "launch-buttons" not in (book / "_build/html/book/one.html").read_text(encoding="utf-8")
    assert "%pip" not in nbformat.writes(download(book, "one"))


def test_one_address_gives_launch_buttons_and_installing_cells(tmp_path, jupyter_book, tab):
    book = make_book(tmp_path, one=chapter(cell("1")), two=chapter(cell("import sksurv")))
    (book / "notebooks/labs").mkdir(parents=True)
    shutil.copy(ROOT / "notebooks/labs/02-kaplan-meier.ipynb", book / "notebooks/labs/one.ipynb")

    def build(address):
        configure(book, address)
        return jupyter_book(book, "-W")

    assert "not https://github.com/OWNER/NAME" in build("github.com/uni").stderr
    assert build("https://github.com/uni/course.git").returncode == 0
    assert browser.visit(tab, (book / "_build/html/book/one.html").as_uri()) == []
    links = tab.locator(".dropdown-launch-buttons a").all()
    colab = "https://colab.research.google.com/github/uni/course/blob/gh-pages/notebooks"
    binder = "https://mybinder.org/v2/gh/uni/course/HEAD?urlpath=lab/tree/my-notebooks"
    assert [link.get_attribute("href") for link in links] == [
        f"{colab}/one.ipynb",
        f"{binder}/chapters/one.ipynb",
        f"{colab}/labs/one.ipynb",
        f"{binder}/labs/one.ipynb",
    ]
    archive = "https://github.com/uni/course/archive/HEAD.zip"
    for name in ("one", "labs/one"):
        assert download(book, name).cells[1].source.endswith(f'"survteach @ {archive}"')
    installer = download(book, "two").cells[1].source
    assert f'"survteach[peers] @ {archive}"' in installer
    assert '--no-deps "scikit-survival' in installer


def test_solution_is_folded_until_clicked(tab, book):
    errors = browser.visit(tab, (book / "_build/html/book/one.html").as_uri())
    answer = tab.get_by_text("So the mean is 6.2 days.")
    assert answer.is_hidden()
    tab.locator(".solution > .admonition-title").click()
    answer.wait_for()
    assert errors + browser.inspect(tab) == []


def test_unknown_macro_is_an_error_in_the_browser(tab, book):
    browser.visit(tab, (book / "_build/html/book/two.html").as_uri())
    assert r"MathJax error: Undefined control sequence \nosuchmacro" in browser.inspect(tab)


def test_rebuild_runs_what_changed_and_nothing_else(tmp_path, jupyter_book):
    equation = "$$\nx\n$$ (eq-survival)"
    book = make_book(tmp_path, one=chapter(cell("1"), equation), two=SECOND)

    def pages_run():
        shutil.rmtree(book / "_build/jupyter_execute", ignore_errors=True)
        run = jupyter_book(book, "-W")
        assert run.returncode == 0, run.stderr
        return {path.stem for path in book.glob("_build/jupyter_execute/book/*.ipynb")}

    assert pages_run() == {"one", "two"}
    (book / "book/one.md").write_text(chapter(cell("1"), "$$\ny\n$$ (eq-new)", equation))
    assert pages_run() == {"one"}
    assert "see (1.2)" in prose(book, "two")
    (book / "survteach/probe.py").write_text("x = 2.5")
    assert pages_run() == {"one", "two"}
    assert "First 2.5" in prose(book, "two")


def test_an_edit_reaches_the_pages_that_refer_to_it(tmp_path, jupyter_book):
    one = "# One\n\nSome words.\n\n## First\n\n## Second\n\n(sec-last)=\n## Last\n"
    book = make_book(
        tmp_path, one=one, two="# Two\n\n{numref}`Part %s <sec-last>`, {ref}`sec-last`"
    )
    site = book / "_build/html/book"

    def build(old, new):
        page = book / "book/one.md"
        page.write_text(page.read_text().replace(old, new))
        return jupyter_book(book, "-W", "--keep-going")

    assert build("", "").returncode == 0
    build("Some words", "Other words")
    assert "Other words" in (site / "one.html").read_text(encoding="utf-8")
    for old, new, page, expected in [
        ("## Second", "### Second", "two", "Part 1.2"),
        ("## Last", "## Finally", "two", "Finally"),
        ("Other words", "{cite:t}`cox1972`", "bibliography", "Regression models"),
    ]:
        build(old, new)
        assert expected in (site / f"{page}.html").read_text(encoding="utf-8")
    assert "undefined label" in build("(sec-last)=", "").stderr
    assert "undefined label" in build("", "").stderr


def test_chapter_numbers_run_on_from_part_to_part(tmp_path, jupyter_book):
    book = make_book(tmp_path, one="# One", two=chapter(cell("1")))
    toc, next_part = book / "_toc.yml", "]}, {numbered: 2, chapters: [{file: book/two}"
    toc.write_text(toc.read_text().replace(", {file: book/two}", next_part))
    run = jupyter_book(book, "-W")
    assert run.returncode == 0, run.stderr
    assert prose(book, "two").startswith("# 2. A chapter")


def test_index_entries_reach_the_index_and_not_the_notebook(tmp_path, jupyter_book, tab):
    example = re.search(r"### Index entries\s+`{4}markdown\n(.*?)`{4}", GUIDE, re.DOTALL)[1]
    one = chapter(cell("1"), "## First", "## Second", "### Inside", example, "A {index}`word`.")
    library = [
        "```{glossary}\nGreenwood's formula\n  A variance.\n```",
        "```{py:function} kaplan_meier(y)\n:module: survteach\n```",
        "````{py:class} Outcome\n:module: survteach\n\n```{py:method} to_frame()\n```\n````",
    ]
    index = (ROOT / "book/general-index.md").read_text(encoding="utf-8")
    book = make_book(tmp_path, one=one, two="\n\n".join(["# Two", *library]), three=index)
    source = "def kaplan_meier(y): ...\nclass Outcome:\n    def to_frame(self): ...\n"
    (book / "survteach/__init__.py").write_text(source)  # for the entries to link to

    def entries():
        run = jupyter_book(book, "-W")
        assert run.returncode == 0, run.stderr
        assert browser.visit(tab, (book / "_build/html/book/three.html").as_uri()) == []
        return tab.locator(".index-entries p").all_inner_texts()

    assert entries() == [
        *["censoring", "right, 1.2", "data set", "lung, 1.2"],
        "Greenwood\N{RIGHT SINGLE QUOTATION MARK}s formula, 1.2, glossary",
        *["survteach", "kaplan_meier, 1.2, API", "Outcome, API", "word, 1.2"],
    ]
    assert prose(book, "one").endswith("Inside\n\nThe paragraph that explains them.\n\nA word.")
    tab.locator(".index-entries a").first.click()
    assert tab.locator("p:target").inner_text() == "The paragraph that explains them."
    (book / "book/one.md").write_text(one.replace("; right", "; left"), encoding="utf-8")
    assert "left, 1.2" in entries()


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def install(book, name, version):
    """Stand in for pip: the book's folder is on the path of the build and of its kernels."""
    (book / f"{name}.dist-info").mkdir(exist_ok=True)
    (book / f"{name}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n")


def test_a_new_version_of_any_library_runs_the_pages(tmp_path, jupyter_book):
    page = chapter(cell("from importlib.metadata import version"), "With {calc}`version('peer')`.")
    book = make_book(tmp_path, one=page)
    for version in ("1.0", "1.1"):
        install(book, "peer", version)
        assert jupyter_book(book, "-W").returncode == 0
        assert f"With {version}." in prose(book, "one")


def test_a_rebuilt_site_is_the_one_that_a_first_build_gives(tmp_path, jupyter_book):
    page = chapter(
        cell("import survteach as st\n\ndays = st.datasets.load('lung')['time']", "remove-cell"),
        "The first lived {calc}`days.iloc[0]` days.",
        cell("import matplotlib.pyplot as plt\n\nplt.plot(days);"),
        cell("st.explore('five_patients')"),
    )
    book = make_book(tmp_path, one=page, two="# Two")
    site = book / "_build/html"
    shutil.copytree(ROOT / "survteach", book / "survteach", dirs_exist_ok=True)
    (book / "book/_static/old.css").write_text("p {}")

    def build():
        run = jupyter_book(book, "-W")
        assert run.returncode == 0, run.stderr
        return files(site)

    def edit(name, old, new):
        text = (book / name).read_text(encoding="utf-8")
        assert old in text
        (book / name).write_text(text.replace(old, new), encoding="utf-8")

    before = build()
    edit("survteach/data/csv/lung.csv", ",306,", ",307,")
    edit("survteach/teaching/explorer/canvas.py", '"font.size": 12', '"font.size": 12.5')
    build()
    assert "The first lived 307 days." in prose(book, "one")
    edit("book/_static/explorer.js", "const ", "let ")
    edit("book/_static/question.css", "}", "} ")
    edit("_toc.yml", ", {file: book/two}", "")
    (book / "book/_static/old.css").unlink()
    after = build()
    gone = {path.parts[:2] for path in before.keys() - after.keys()}
    assert gone >= {("book", "two.html"), ("book", "explorer-frames"), ("_static", "old.css")}
    shutil.rmtree(book / "_build")
    fresh = build()
    assert {path for path in after | fresh if after.get(path) != fresh.get(path)} == set()


def test_after_an_edit_to_one_chapter_the_site_is_that_of_a_first_build(tmp_path, jupyter_book):
    two = (
        "# Two\n\n{numref}`fig-bulbs`, {numref}`Section %s <sec-survival>`, {eq}`eq-survival`, "
        "{ref}`ex-mean`, {prf:ref}`thm-area`, {numref}`{number}. {name} <ch-bulbs>`."
    )
    index = (ROOT / "book/general-index.md").read_text(encoding="utf-8")
    book = make_book(tmp_path, one=SKELETON, two=two, three=index)
    site = book / "_build/html"
    (book / "book/dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    added = [
        "# Lamps\n\n## Wicks\n\n```{index} wick\n```\n\nAs in {cite:t}`efron1977`.",
        "```{figure} dot.svg\n:name: fig-dot\nA dot.\n```",
        "$$\nx\n$$ (eq-first)",
        "```{prf:theorem}\n:label: thm-first\nTrue.\n```",
        "```{exercise}\n:label: ex-first\nWhy?\n```",
    ]

    def build():
        run = jupyter_book(book, "-W")
        assert run.returncode == 0, run.stderr
        return files(site)

    build()
    edited = SKELETON.replace("# How long does a bulb last?", "\n\n".join(added))
    (book / "book/one.md").write_text(edited, encoding="utf-8")
    after = build()
    text = re.sub("<.*?>", "", (site / "book/two.html").read_text(encoding="utf-8"))
    assert "Fig. 1.2, Section 1.2, (1.2), Exercise 1.2, Theorem 1.2, 1. Lamps." in text
    shutil.rmtree(book / "_build")
    fresh = build()
    assert {path for path in after | fresh if after.get(path) != fresh.get(path)} == set()


def test_faults_fail_the_build(tmp_path, jupyter_book):
    faults = {
        "stderr:": cell("import warnings\nwarnings.warn('unseen')", "remove-cell"),
        "end its last line with ';'": cell("import matplotlib.pyplot as plt\nplt.gca()"),
        "raised NameError": "{calc}`undefined`",
        "gave 'nan'": "{calc}`float('nan'):.2f`",
        "cannot write a <field_list>": "```{eval-rst}\n:a: field\n```",
        "invalid numfig_format": "(sec-a)=\n## A\n\n{numref}`no place for it <sec-a>`",
        "undefined label": "{numref}`fig-nowhere`",
        "duplicate label": "(twice)=\n## Twice",
        "ZeroDivisionError": cell("1 / 0"),
    }
    two = "(twice)=\n# No kernel\n\n{calc}`1`"
    book = make_book(tmp_path, one=chapter(*faults.values()), two=two)
    run = jupyter_book(book, "-W", "--keep-going")
    assert run.returncode != 0
    assert [fault for fault in [*faults, "needs a kernel"] if fault not in run.stderr] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-0.53", "−0.53"),
        ("(-1, -2)", "(−1, −2)"),
        ("1.0e-05", "1.0e−05"),
        ("-0.00", "0.00"),
        ("-0.001", "−0.001"),
        ("5-year log-rank, 1990-1995", "5-year log-rank, 1990-1995"),
    ],
)
def test_minus_signs(text, expected):
    assert typeset(text) == expected


@pytest.mark.parametrize(("code", "passes"), [("print(1)", True), ("print(undefined)", False)])
def test_cells_are_linted(tmp_path, code, passes):
    (tmp_path / "page.md").write_text(chapter(cell(code)))
    assert lint(tmp_path / "page.md") == passes


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("1", 1)])
def test_missing_chromium_is_a_skip_except_in_ci(tmp_path, ci, status):
    test = "tests/book/test_page_checks.py::test_sound_page_passes"
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", test]
    env = os.environ | {"PATH": str(tmp_path), "CI": ci}
    run = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert run.returncode == status
    assert "browser tests need Chromium on PATH" in run.stdout


def test_a_warning_is_not_forgotten_by_the_next_build(tmp_path, jupyter_book):
    book = make_book(tmp_path, one="# A page\n\n{nosuchrole}`x`")
    assert jupyter_book(book).returncode == 0
    assert "nosuchrole" in jupyter_book(book, "-W").stderr
