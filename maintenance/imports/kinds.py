"""What an app registers to have its own kind of table imported."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from depots.access import Access
from depots.models import Depot, Role
from depots.toolkit.jobs import Progress
from depots.toolkit.registry import Registry
from maintenance.tabular import Column, Table

from .choices import Choices, Decisions, Option
from .models import Batch, Upload
from .report import Report

if TYPE_CHECKING:
    from .source import Source


class Field(NamedTuple):
    label: Any
    headers: Sequence[str] = ()  # that mean it, the likeliest first
    required: bool = False
    holds: str = "text"  # or "date", "number", or "amount", which is never repeated down a column
    words: Sequence[Any] = ()  # for the template's drop-down list
    # For a header that may as well mean something else: whether the cells bear the guess out.
    confirms: Callable[[Column], bool] | None = None
    # Unless the user has named its column, an unreadable cell is noted and spoils no row.
    is_extra: bool = False


class Kept(NamedTuple):
    """Something that an undo leaves in place."""

    key: int | None
    text: str
    url: str = ""


class Kind:
    """An instance is one file. It parses its cells when it is made, which takes no lock."""

    name: ClassVar[str]
    label: ClassVar[Any]
    hint: ClassVar[Any]
    role: ClassVar[Role]
    accept_label: ClassVar[Any] = _("Accept and import")
    fields: ClassVar[Mapping[str, Field]] = {}
    options: ClassVar[Mapping[str, Option]] = {}
    sheet_words: ClassVar[Sequence[str]] = ()  # in the name of a sheet that holds it
    needs_subject: ClassVar[bool] = False  # such as the model that diagnoses a file of cases
    lists_what_it_added: ClassVar[bool] = False  # just that, at its `results_url`
    needs_verdict: ClassVar[bool] = False  # for its changes to confirm, where no default is safe
    changes_hint: ClassVar[Any] = ""  # what makes a row a change to confirm

    def __init__(self, source: "Source") -> None:
        self.source = source
        self.is_trial = False  # then `store` may skip the writes that nothing depends on

    @classmethod
    def fields_for(cls, depot: Depot, subject: int | None) -> Mapping[str, Field]:
        return cls.fields

    @classmethod
    def template_url(cls, depot: Depot) -> str:
        return reverse("imports:template", args=[depot.pk, cls.name])

    @classmethod
    def reshape(cls, table: Table, choices: Choices) -> Table:
        """For a form that has several facts on one line: the table with a row for each."""
        return table

    def store(
        self, access: Access, batch: Batch, decisions: Decisions, progress: Progress
    ) -> Report:
        """Write the good rows, under the depot's lock. It may `reject` more rows of the source."""
        raise NotImplementedError

    def check(self, access: Access, decisions: Decisions) -> Report | None:
        """What `store` would do, if that is known without trying it and taking it back."""
        return None

    def next_step(self, upload: Upload, progress: Progress) -> str | None:
        """For a table that is not stored as it is: where its user goes on after the check."""
        return None

    @classmethod
    def results_url(cls, batch: Batch) -> str:
        raise NotImplementedError

    @classmethod
    def corrected_since(cls, batch: Batch) -> list[Kept]:
        """What an undo keeps unless it is chosen."""
        return []

    @classmethod
    def undo(cls, access: Access, batch: Batch, chosen: Collection[int] | None) -> list[Kept]:
        """Take back what the journal does not cover. None chooses all of `corrected_since`."""
        return []


KINDS = Registry[type[Kind]]()
