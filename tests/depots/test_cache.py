import numpy as np

from depots.access import Access
from depots.toolkit.cache import Cache, until_records_change, until_work_changes
from maintenance.planning.fleet.logbook import record_reading
from tests.factories import make_record


def test_what_went_unused_longest_is_dropped():
    cache = Cache(most_entries=2)
    for key in "abac":
        cache.remember(key, lambda: 1)
    assert [key in cache for key in "abc"] == [True, False, True]


def test_large_arrays_make_room_but_the_newest_stays():
    cache = Cache(most_bytes=100)
    cache.remember("text", lambda: "small")
    for key in ("old", "new"):
        cache.remember(key, lambda: np.zeros(50))
    assert [key in cache for key in ("text", "old", "new")] == [True, False, True]


def test_each_kind_of_value_lasts_until_its_own_kind_of_write(depot):
    def values(fresh):
        shelves = (until_records_change, until_work_changes)
        return [until(depot, "key", lambda: fresh) for until in shelves]

    assert values(1) == values(2) == [1, 1]
    record = make_record(depot)
    assert values(3) == [3, 1]
    record_reading(Access.of_command(depot), record.locomotive, depot.today(), 100)
    assert values(4) == [3, 4]
