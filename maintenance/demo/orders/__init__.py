"""Simulated work orders for the demo depot, which already has records, rules and mileage."""

import random
from collections.abc import Mapping

from django.utils import translation

from depots.models import Depot, User
from maintenance.demo.orders.past import add_finished_orders
from maintenance.demo.orders.present import add_open_orders
from maintenance.demo.orders.words import CHINESE, ENGLISH


def load_demo(depot: Depot, users: Mapping[str, User], language: str) -> None:
    """`users` has the keys "admin", "dispatcher", "foreman" and "staff"."""
    words = CHINESE if language.startswith("zh") else ENGLISH
    chance = random.Random(4)
    with translation.override(language), depot.writing():
        add_finished_orders(depot, users, words, chance)
        add_open_orders(depot, users, words, chance)
