"""Some records have an owner, such as a work order, that must go on agreeing with them."""

from collections.abc import Iterable
from typing import Any, Protocol

from depots.access import Access
from depots.models import Depot
from depots.toolkit.registry import Registry
from maintenance.records.models import Record


class Owner(Protocol):
    """The things that it returns have a name, a `subject` and `get_absolute_url`."""

    def of(self, record: Record) -> Any: ...

    def record_ids(self, depot: Depot) -> Iterable[int]: ...

    def open_on(self, depot: Depot, locomotive: Any, component: Any) -> list[Any]:
        """Work in hand that will write its own record."""

    def follow(self, access: Access, record: Record, changed: set[str], reason: str) -> None:
        """Take up the fields that someone has `changed`, or refuse them."""


OWNERS = Registry[Owner]()


def owner_of(record: Record) -> Any:
    return next(filter(None, (owner.of(record) for owner in OWNERS.values())), None)
