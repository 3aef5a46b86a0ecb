import pytest

from support.matches import Bots


@pytest.fixture
def bots(tmp_path):
    return Bots(tmp_path)
