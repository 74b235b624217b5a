import threading

import pytest

from gpusearch.devices.hardware import Hardware
from gpusearch.editor.given import Given, read_games
from gpusearch.editor.server import address, listen
from tests.browser import DESKTOP, PHONE, browser  # noqa: F401
from tests.editor.driver import Editor


@pytest.fixture
def serve():
    """Starts an editor in this process, and returns its address."""
    servers = []

    def start(path=None, problem=None, seconds=60, **rules):
        games, name = read_games(path and str(path), rules), path.name if path else ""
        servers.append(listen(Given(games, name, rules, problem, seconds, 1, Hardware("cpu", 1))))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return address(servers[-1])

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def edit(browser, serve):  # noqa: F811
    """Opens an editor's page, which must raise no error and ask nothing of any other server."""
    pages, troubles = [], []

    def start(path=None, phone=False, **options):
        url, page = serve(path, **options), browser.new_page(**(PHONE if phone else DESKTOP))
        pages.append(page)
        page.on("pageerror", lambda error: troubles.append(error.stack))
        page.on("console", lambda line: "Content Security" in line.text and troubles.append(line))
        page.on("request", lambda sent: url in sent.url or troubles.append(sent.url))
        return Editor(page, url)

    yield start
    for page in pages:
        page.close()
    assert not troubles
