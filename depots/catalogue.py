"""Writes to a depot's names. What is in use is deactivated or merged, never deleted."""

from typing import Any

from django.db import IntegrityError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.mileage import runs_backward
from depots.models import Locomotive, Named, Role, Subgroup, Team
from depots.names import clean_name, name_key
from depots.references import references
from depots.state_changes import merge_states


def save_name(access: Access, item: Named) -> None:
    """Create or change a name. Its old spelling stays as an alias, so old files still match."""
    depot, names = access.depot, _kind(item)
    item.name = clean_name(item.name)
    if not item.name:
        raise Refusal(_("That name would be read as empty."))
    with access.writing(Role.ADMIN, item):
        holder = names.filter(depot=depot, key=name_key(item.name), **_scope(item)).first()
        if holder and holder.pk != item.pk:
            if item.pk is None and holder.merged_into_id is None:
                raise Refusal(_("“%s” exists already.") % holder)
            if item.pk is None or holder.merged_into_id != item.pk:
                raise Refusal(
                    _("That name already stands for “%s”. Merge the two if they are the same.")
                    % (holder.merged_into or holder)
                )
            holder.delete()
        before = names.filter(pk=item.pk).first()
        if before and before.merged_into_id:
            raise Refusal(_("Someone merged this name into another meanwhile."))
        item.save()
        if before and before.key != item.key:
            names.create(
                depot=depot, name=before.name, is_active=False, merged_into=item, **_scope(item)
            )
        action = gettext_noop("Changed a name") if before else gettext_noop("Added a name")
        access.audit(
            action,
            f"{before} → {item}" if before and before.name != item.name else item,
        )
        depot.touch(only_added=before is None)


def merge_names(access: Access, source: Named, target: Named) -> None:
    """Move all that refers to `source` over to `target`, and keep `source` as an alias."""
    depot = access.depot
    if source == target or _scope(source) != _scope(target) or target.depot_id != depot.pk:
        raise Refusal(_("Choose another name of the same kind; for a subgroup, in the same team."))
    try:
        with access.writing(Role.ADMIN, source):
            if _kind(source).of(depot).filter(pk__in=[source.pk, target.pk]).count() < 2:
                raise Refusal(_("Someone merged this name into another meanwhile."))
            _merge(source, target)
            if isinstance(target, Locomotive) and runs_backward(target):
                raise Refusal(_("Their km do not fit together, so these are two locomotives."))
            access.audit(gettext_noop("Merged two names"), f"{source} → {target}")
            depot.touch()
    except IntegrityError:
        raise Refusal(
            _(
                "Both have data of which there can be only one, such as mileage, a repair rule or "
                "an open order. Nothing was merged. Remove one side's, or deactivate it instead."
            )
        ) from None


def delete_name(access: Access, item: Named) -> None:
    with access.writing(Role.ADMIN, item):
        if _is_in_use(item):
            raise Refusal(_("“%s” is in use. Deactivate or merge it instead.") % item)
        _kind(item).filter(merged_into=item).delete()
        item.delete()
        access.audit(gettext_noop("Deleted an unused name"), item)
        access.depot.touch()


def _is_in_use(item: Named) -> bool:
    return any(
        model._base_manager.filter(**{field: item}).exists()
        for model, field in references(type(item))
        if field != "merged_into"
    )


def _kind(item: Named) -> Any:
    return type(item).objects


def _scope(item: Named) -> dict[str, Any]:
    return {"team": item.team} if isinstance(item, Subgroup) else {}


def _merge(source: Named, target: Named) -> None:
    if isinstance(source, Team):
        _merge_namesake_subgroups(source, target)
    if isinstance(source, Locomotive) and isinstance(target, Locomotive):
        merge_states(source, target)
    for model, field in references(type(source)):
        model._base_manager.filter(**{field: source}).update(**{field: target})
    source.merged_into, source.is_active = target, False
    source.save()


def _merge_namesake_subgroups(source: Team, target: Named) -> None:
    """Clear the way for the source's subgroups to move: a name is unique within its team."""
    namesakes = {each.key: each for each in Subgroup.objects.filter(team=target.pk)}
    for subgroup in source.subgroups.filter(key__in=namesakes):
        if subgroup.merged_into_id is None:
            namesake = namesakes[subgroup.key]
            _merge(subgroup, namesake.merged_into or namesake)
        subgroup.delete()
