from functools import partial

import pytest

from tests.support.browser import Visitor, chromium
from tests.support.mosquitto import Mosquitto
from tests.support.sites import serving


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path) as running:
        yield running


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright is open, `asyncio.run` cannot be used."""
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """`with visit(url, size) as device`. Any console error or outside request of its fails the test."""
    return partial(Visitor, browser)
