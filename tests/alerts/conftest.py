import pytest

from tests.support.webhook import serving


@pytest.fixture
def hook():
    with serving() as server:
        yield server
