import pytest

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
