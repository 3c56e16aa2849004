"""Making two names one: everything moves, and what both had is kept once.

Foreign keys and unique keys are found by themselves. An app that knows more about its own rows
registers a step.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from django.db.models import Exists, Model, OuterRef, Q, TextField, UniqueConstraint
from django.db.models.fields import CharField
from django.utils import timezone
from django.utils.functional import Promise, lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from depots.access import Access
from depots.audit import shown, value_of
from depots.errors import Refusal
from depots.mileage import ROWS_PER_QUERY
from depots.models import Locomotive, Membership, Named, Subgroup, Team, User
from depots.references import references
from depots.state_changes import merge_states
from depots.toolkit.registry import Registry

Row = TypeVar("Row", bound=Model)


@dataclass
class Merge:
    access: Access
    source: Any
    target: Any
    is_preview: bool = False
    moved: list[tuple[Any, int]] = field(default_factory=list)  # kinds of row, and how many
    notes: list[Any] = field(default_factory=list)  # on all that happens besides moving

    def say(self, message: Any, **values: Any) -> None:
        """`message` is lazy, since the audit log wants it in every language."""
        self.notes.append(_filled(message, values))

    def lines(self) -> list[Any]:
        counts = [_filled("%(rows)s: %(n)s", {"rows": rows, "n": n}) for rows, n in self.moved]
        return counts + self.notes


class Rows(NamedTuple):
    """How a preview lists a table. One that is not registered goes by its translated plural."""

    label: Any
    # For a vast table that no step reads, which a preview then need not move.
    only_counted: bool = False


# Each is entered before the rows move, and left after. It may raise `Refusal`.
STEPS = Registry[Callable[[Merge], AbstractContextManager[None]]]()
ROWS = Registry[Rows]()
ROWS.register(Membership._meta.label_lower, Rows(gettext_lazy("Users")))


def carry_out(merge: Merge) -> None:
    """Hold the depot's write lock."""
    merge.moved = list(_counts(merge.source))
    if isinstance(merge.source, Team):
        _join_namesake_subgroups(merge)
    _join(merge)


def doubles(
    rows: Iterable[Row],
    moved: set[int],
    key: Callable[[Row], Hashable],
    fits: Callable[[Row, Row], bool] = lambda _kept, _double: True,
) -> Iterator[tuple[Row, Row]]:
    """Pairs of a row that `moved` and one that did not, with one key. The earlier comes first.

    What one name had twice before the merge is meant to be so, and stays.
    """
    single: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        others = single[key(row)]
        of_other_name = (each for each in others if (each.pk in moved) != (row.pk in moved))
        if kept := next((each for each in of_other_name if fits(each, row)), None):
            others.remove(kept)
            yield kept, row
        else:
            others.append(row)


def absorb(pairs: Sequence[tuple[Row, Row]]) -> None:
    """Delete the second of each pair, once all that refers to it refers to the first."""
    if not pairs:
        return
    table = type(pairs[0][0])
    for model, name in references(table):
        for kept, double in pairs:
            model._base_manager.filter(**{name: double}).update(**{name: kept})
    for start in range(0, len(pairs), ROWS_PER_QUERY):
        gone = [double.pk for _kept, double in pairs[start : start + ROWS_PER_QUERY]]
        table._base_manager.filter(pk__in=gone).delete()


def _fill(message: Any, values: dict[str, Any]) -> str:
    return str(message) % {name: shown(value) for name, value in values.items()}


_filled = lazy(_fill, str)


def _rows(model: type[Model]) -> Rows:
    plural = model._meta.original_attrs.get("verbose_name_plural")
    return ROWS.get(model._meta.label_lower) or Rows(
        plural if isinstance(plural, Promise) else None
    )


def _counts(source: Named) -> Iterator[tuple[Any, int]]:
    referring: dict[Any, Q] = defaultdict(Q)
    for model, name in references(type(source)):
        referring[model] |= Q(**{name: source})
    for model, condition in referring.items():
        rows = (
            model.objects.of(source.depot) if issubclass(model, Named) else model._default_manager
        )
        if (label := _rows(model).label) and (count := rows.filter(condition).count()):
            yield label, count


def _join_namesake_subgroups(merge: Merge) -> None:
    """Clear the way for the source's subgroups to move: a name is unique within its team."""
    namesakes = {each.key: each for each in Subgroup.objects.filter(team=merge.target)}
    for subgroup in merge.source.subgroups.filter(key__in=namesakes):
        if subgroup.merged_into_id is None:
            namesake = namesakes[subgroup.key]
            merge.say(
                gettext_lazy("Both have a subgroup “%(name)s”. They become one."), name=subgroup
            )
            _join(replace(merge, source=subgroup, target=namesake.merged_into or namesake))
        subgroup.free()


def _join(merge: Merge) -> None:
    source, target = merge.source, merge.target
    if isinstance(source, Locomotive):
        merge_states(source, target)
    _keep_own_facts(merge)
    with ExitStack() as steps:
        for name in sorted(STEPS):
            steps.enter_context(STEPS[name](merge))
        for model, name in references(type(source)):
            if merge.is_preview and _rows(model).only_counted:
                continue
            if not issubclass(model, Named):
                _keep_twins_once(merge, model, name)
            model._base_manager.filter(**{name: source}).update(**{name: target})
        type(source).objects.filter(pk=source.pk).update(merged_into=target, is_active=False)


def _keep_own_facts(merge: Merge) -> None:
    """What was entered for the source alone, such as a locomotive's model, passes to the target."""
    source, target = merge.source, merge.target
    # A locomotive's states say whether it is active.
    settled = {"id", "depot", "name", "team", isinstance(source, Locomotive) and "is_active"}
    for each in source._meta.concrete_fields:
        if not each.editable or each.name in settled:
            continue
        theirs, ours = getattr(source, each.attname), getattr(target, each.attname)
        unset = False if each.name == "is_active" else each.get_default()
        if theirs in (ours, unset):
            continue
        facts = {"fact": each.verbose_name, "source": source, "target": target}
        facts |= {"theirs": value_of(source, each), "ours": value_of(target, each)}
        if ours == unset:
            setattr(target, each.name, getattr(source, each.name))
            target.save(update_fields=[each.name])
            merge.say(gettext_lazy("%(fact)s of “%(target)s”: %(ours)s → %(theirs)s."), **facts)
        elif each.is_relation:
            raise _disagreement(source, target, each)
        else:
            merge.say(
                gettext_lazy("%(fact)s stays %(ours)s. “%(source)s” had %(theirs)s."), **facts
            )


def _keep_twins_once(merge: Merge, model: type[Model], name: str) -> None:
    """Rows that would share a unique key become one if they agree, and refuse the merge if not."""
    keys = [
        *model._meta.unique_together,
        *(
            each.fields
            for each in model._meta.constraints
            if isinstance(each, UniqueConstraint) and not each.condition
        ),
    ]
    for key in (key for key in keys if name in key):
        pairs = _twins(merge, model, name, [each for each in key if each != name])
        compared = [each for each in _statements(model) if each.name not in key]
        for kept, double in pairs:
            _reconcile(kept, double, compared)
        absorb(pairs)
        if pairs:
            merge.say(
                gettext_lazy("%(rows)s that both have, kept once: %(count)s."),
                rows=_rows(model).label or model._meta.verbose_name_plural,
                count=len(pairs),
            )


def _twins(merge: Merge, model: Any, name: str, rest: list[str]) -> list[tuple[Any, Any]]:
    def shared(own: Named, other: Named) -> Any:
        twin = model._base_manager.filter(**{name: other}, **{n: OuterRef(n) for n in rest})
        return model._base_manager.filter(Exists(twin), **{name: own})

    def key(row: Model) -> tuple[Any, ...]:
        return tuple(row.serializable_value(each) for each in rest)

    kept = {key(row): row for row in shared(merge.target, merge.source)}
    return [(kept[key(row)], row) for row in shared(merge.source, merge.target).order_by("pk")]


def _statements(model: type[Model]) -> list[Any]:
    """The fields that say something, unlike who entered the row and when."""
    return [
        each
        for each in model._meta.concrete_fields
        if not (each.primary_key or each.related_model is User or each.default is timezone.now)
    ]


def _reconcile(kept: Model, double: Model, fields: list[Any]) -> None:
    for each in fields:
        ours, theirs = getattr(kept, each.attname), getattr(double, each.attname)
        if ours == theirs:
            continue
        is_note = isinstance(each, CharField | TextField) and each.blank and not each.choices
        both = "; ".join(filter(None, (ours, theirs))) if is_note else ""
        if not both or len(both) > (each.max_length or len(both)):
            raise _disagreement(double, kept, each)
        setattr(kept, each.name, both)
        kept.save(update_fields=[each.name])


def _disagreement(one: Model, other: Model, differing: Any) -> Refusal:
    message = _(
        "“%(one)s” and “%(other)s” cannot be one. %(fact)s: %(first)s against %(second)s. "
        "Correct or remove the wrong one, then merge."
    )
    values = {"one": one, "other": other, "fact": differing.verbose_name}
    values |= {"first": value_of(one, differing), "second": value_of(other, differing)}
    return Refusal(_fill(message, values))
