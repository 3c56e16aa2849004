import datetime as dt

import pytest
from django.utils import timezone

from tests.planning.orders.shop import Shop


@pytest.fixture
def shop(depot):
    """Its one locomotive has 2,000 km and 10 days left to its C1."""
    return Shop(depot)


@pytest.fixture
def days_pass(monkeypatch):
    def move_on(days):
        later = timezone.now() + dt.timedelta(days)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return move_on
