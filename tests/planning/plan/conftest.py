import pytest

from tests.planning.plan.yard import Yard


@pytest.fixture
def yard(depot):
    return Yard(depot)
