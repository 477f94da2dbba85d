"""Fixtures for any test that needs the built book or a browser, and the rule on skips in CI."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty

import pytest
from jupyter_client.channels import AsyncZMQSocketChannel
from playwright.sync_api import sync_playwright

from tools import accessibility, browser

ROOT = Path(__file__).resolve().parent.parent
SUB_PATH = "/a/b"  # Nothing is served outside it, so a link that assumes the root fails.


def forbid_skip(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return forbid_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return forbid_skip((yield))


@pytest.fixture(scope="session", autouse=True)
def no_reply_is_missed():
    """Make nbclient look for a kernel's reply every second, or it can wait for ever.

    It answers an Output widget on the socket that it is listening to, which now and then swallows
    the signal that the reply has come.
    """
    wait = AsyncZMQSocketChannel.get_msg

    async def look_again(channel, timeout=None):
        while timeout is None:
            with suppress(Empty):
                return await wait(channel, 1)
        return await wait(channel, timeout)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(AsyncZMQSocketChannel, "get_msg", look_again)
        yield


@pytest.fixture(scope="session")
def jupyter_book():
    """jupyter_book(folder, *flags) builds the book in that folder, on the survteach beside it."""

    def build(folder, *flags):
        main = "from jupyter_book.cli.main import main; main()"
        return subprocess.run(
            [sys.executable, "-c", main, "build", ".", *flags],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(folder), "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )

    return build


@pytest.fixture(scope="session")
def site(jupyter_book):
    """The folder of the built book, brought up to date."""
    run = jupyter_book(ROOT, "-W")
    if run.returncode:
        pytest.fail(f"The book does not build:\n{run.stderr}", pytrace=False)
    return ROOT / "_build" / "html"


class QuietHandler(SimpleHTTPRequestHandler):
    def do_GET(self):
        # Browsers ask for this of their own accord; no page does.
        if self.path == "/favicon.ico":
            self.send_response(204)
            self.end_headers()
        elif self.path.startswith(f"{SUB_PATH}/"):
            self.path = self.path.removeprefix(SUB_PATH)
            super().do_GET()
        else:
            self.send_error(404)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def serve():
    """serve(folder) gives the address of that folder on a local HTTP server."""
    with ExitStack() as servers:

        def start(folder):
            server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            servers.enter_context(server)
            servers.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}{SUB_PATH}"

        yield start


@pytest.fixture(scope="session", params=["http", "file"])
def site_url(request, chromium_path, site, serve):
    """The built book's address. A test that takes it runs over HTTP and from file://."""
    return serve(site) if request.param == "http" else site.as_uri()


@pytest.fixture(scope="session")
def chromium_path():
    return browser.find_chromium() or pytest.skip("browser tests need Chromium on PATH")


@pytest.fixture(scope="session")
def axe():
    """axe(page) lists the page's serious and critical violations."""
    if not accessibility.AXE.exists():
        pytest.skip("accessibility tests need axe-core, which `make test` fetches with npm")
    return accessibility.violations


# Playwright runs an event loop, which would be in the way of later tests that start kernels.
@pytest.fixture(scope="module")
def chromium(chromium_path):
    with sync_playwright() as playwright, browser.launch(playwright) as instance:
        yield instance


@pytest.fixture
def tab(chromium):
    """A blank page with a profile of its own."""
    with chromium.new_context() as context:
        yield context.new_page()


@pytest.fixture
def open_page(tab, site_url):
    """open_page("04-cox") gives that page, typeset. Any error on it, then or later, fails."""
    logs = []

    def open_(name, query=""):
        logs.append(browser.visit(tab, f"{site_url}/book/{name}.html{query}"))
        return tab

    yield open_
    assert not any(logs), logs
