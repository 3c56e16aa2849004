"""Writes to repair rules and to the due list's settings."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Depot, Level, LocomotiveModel, Role
from depots.models.catalogue import N
from maintenance.planning.fleet.models import ChecklistItem, CompletedRepair, DueSettings, Rule

LIMIT_FIELDS = ("km", "tolerance_percent", "days", "months", "shop_days")


class ExampleSet(NamedTuple):
    label: Any
    levels: dict[str, tuple[int | None, float, int | None, int | None, int]]  # as LIMIT_FIELDS


# Typical figures to start from, lowest level first. They are no railway's official rules.
EXAMPLES = {
    "c1-c6": ExampleSet(
        gettext_lazy("C1 to C6"),
        {
            "C1": (70_000, 10, None, 3, 1),
            "C2": (130_000, 10, None, 6, 1),
            "C3": (250_000, 10, None, 12, 2),
            "C4": (500_000, 10, None, 36, 5),
            "C5": (1_000_000, 10, None, 72, 20),
            "C6": (2_000_000, 10, None, 144, 35),
        },
    ),
    "classic": ExampleSet(
        "辅修 / 小修 / 中修 / 大修",
        {
            "辅修": (25_000, 20, None, None, 1),
            "小修": (50_000, 20, None, None, 2),
            "中修": (260_000, 15, None, None, 12),
            "大修": (800_000, 12, None, None, 35),
        },
    ),
    "us": ExampleSet(
        gettext_lazy("US 92-day and 368-day inspections"),
        {"92-day": (None, 0, 92, None, 1), "368-day": (None, 0, 368, None, 2)},
    ),
}


def obtain_name(depot: Depot, model: type[N], text: str) -> N:
    """The model or level that a rule is typed in for. Call it inside `depot.writing()`."""
    if found := model.objects.find(depot, text):
        return found
    depot.touch(only_added=True)
    return cast(N, model.objects.obtain(depot, text))


def save_rule(access: Access, rule: Rule, checklist: Sequence[ChecklistItem] | None = None) -> Rule:
    """`checklist`, if given, replaces the rule's."""
    with access.writing(Role.ADMIN, rule.model, rule.level):
        rule.depot = access.depot
        if Rule.objects.filter(model=rule.model, level=rule.level).exclude(pk=rule.pk).exists():
            raise Refusal(_("There is already a rule for %s.") % rule)
        _validate(rule)
        rule.save()
        if checklist is not None:
            rule.checklist.all().delete()
            for item in checklist:
                item.pk, item.rule = None, rule
                if item.subgroup and item.subgroup.team_id != item.team_id:
                    raise Refusal(
                        _("“%(subgroup)s” is not a subgroup of “%(team)s”.")
                        % {"subgroup": item.subgroup, "team": item.team}
                    )
            ChecklistItem.objects.bulk_create(checklist)
        fields: Any = map(Rule._meta.get_field, ("rank", *LIMIT_FIELDS, "pause_days"))
        limits = " · ".join(
            f"{field.verbose_name} {value}"
            for field in fields
            if (value := getattr(rule, field.name))
        )
        access.audit(gettext_noop("Saved a repair rule"), f"{rule}: {limits}")
    return rule


def delete_rule(access: Access, rule: Rule) -> None:
    with access.writing(Role.ADMIN, rule):
        access.audit(gettext_noop("Deleted a repair rule"), rule)
        rule.delete()


def add_examples(access: Access, model: LocomotiveModel, key: str) -> list[Rule]:
    with access.writing(Role.ADMIN):
        _require_no_rules(model)
        rules = []
        for rank, (name, limits) in enumerate(EXAMPLES[key].levels.items(), 1):
            level = obtain_name(access.depot, Level, name)
            values = dict(zip(LIMIT_FIELDS, limits, strict=True))
            rule = Rule(model=model, level=level, rank=rank, is_example=True, **values)
            rules.append(save_rule(access, rule))
    return rules


def copy_rules(access: Access, model: LocomotiveModel, source: LocomotiveModel) -> None:
    with access.writing(Role.ADMIN):
        _require_no_rules(model)
        for rule in source.rules.all():
            checklist = list(rule.checklist.all())
            rule.pk, rule.model, rule._state.adding = None, model, True
            save_rule(access, rule, checklist)


def levels_without_rule(depot: Depot) -> list[str]:
    """Levels that were repaired on a model whose rules, entered later, do not have them."""
    ruled = set(Rule.objects.filter(depot=depot).values_list("model", "level"))
    repairs = CompletedRepair.objects.filter(
        locomotive__model__in={model for model, _level in ruled}
    )
    done = repairs.values_list(
        "locomotive__model", "level", "locomotive__model__name", "level__name"
    )
    return sorted(" ".join(row[2:]) for row in done.distinct() if row[:2] not in ruled)


def save_settings(access: Access, settings: DueSettings) -> None:
    with access.writing(Role.ADMIN, settings):
        _validate(settings)
        settings.save()
        access.audit(gettext_noop("Changed the due list's settings"))


def _require_no_rules(model: LocomotiveModel) -> None:
    # Two schemes on one model would reset each other by their ranks.
    if model.rules.exists():
        raise Refusal(_("%s already has rules. Add further levels one by one.") % model)


def _validate(thing: Rule | DueSettings) -> None:
    try:
        thing.full_clean(validate_unique=False, validate_constraints=False)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
