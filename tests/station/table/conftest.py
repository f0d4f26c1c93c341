import pytest

from tests.support.tables import Table


@pytest.fixture
def table():
    return Table()
