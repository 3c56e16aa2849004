import pytest

from tests.planning.orders.shop import Shop


@pytest.fixture
def shop(depot):
    return Shop(depot)
