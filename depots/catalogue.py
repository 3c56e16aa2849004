"""Writes to a depot's names. What is in use is deactivated or merged, never deleted."""

from copy import copy
from dataclasses import replace
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from depots.access import Access
from depots.audit import Detailed, changed, facts_of
from depots.errors import Refusal
from depots.merging import Merge, carry_out
from depots.models import Named, Role, Subgroup
from depots.names import clean_name, name_key
from depots.references import references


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
            if holder.merged_into_id is None:
                raise Refusal(
                    _("That name already stands for “%s”. Merge the two if they are the same.")
                    % holder
                )
            if holder.merged_into_id != item.pk:
                raise Refusal(
                    _("That is an old name of “%s”. To use it again, free it on that name's page.")
                    % holder.merged_into
                )
            holder.free()
        before = names.filter(pk=item.pk).first()
        if before and before.merged_into_id:
            raise Refusal(_("Someone merged this name into another meanwhile."))
        item.save()
        if before and before.key != item.key:
            names.create(
                depot=depot, name=before.name, is_active=False, merged_into=item, **_scope(item)
            )
        action = gettext_noop("Changed a name") if before else gettext_noop("Added a name")
        _audit(access, action, item, changed(item, before and facts_of(before), facts_of(item)))
        depot.touch(only_added=before is None)


def merge_names(access: Access, source: Named, target: Named) -> Merge:
    """Move all that refers to `source` over to `target`, and keep `source` as an alias."""
    with access.writing(Role.ADMIN, source):
        merge = _merged(Merge(access, source, target))
        details = Detailed(f"{source} → {target}", merge.lines())
        _audit(access, gettext_noop("Merged two names"), source, details)
        access.depot.touch()
    source.refresh_from_db()
    target.refresh_from_db()
    return merge


def preview_merge(access: Access, source: Named, target: Named) -> Merge:
    """The merge itself, rolled back, so that it cannot say one thing and do another."""
    access = replace(access, depot=copy(access.depot))
    with transaction.atomic():
        with access.writing(Role.ADMIN, source):
            merge = _merged(Merge(access, source, target, is_preview=True))
        transaction.set_rollback(True)
    return merge


def _merged(asked: Merge) -> Merge:
    source, target, depot = asked.source, asked.target, asked.access.depot
    is_alike = type(source) is type(target) and _scope(source) == _scope(target)
    if source == target or not is_alike or target.depot_id != depot.pk:
        raise Refusal(_("Choose another name of the same kind; for a subgroup, in the same team."))
    stored = _kind(source).of(depot).in_bulk([source.pk, target.pk])
    if len(stored) < 2:
        raise Refusal(_("Someone merged this name into another meanwhile."))
    merge = replace(asked, source=stored[source.pk], target=stored[target.pk])
    try:
        carry_out(merge)
    except IntegrityError as error:
        message = _("Both have something of which there can be only one (%s).")
        raise Refusal(message % str(error).partition("\n")[0]) from None
    return merge


def free_old_name(access: Access, alias: Named) -> None:
    """Let a name that a rename or a merge left behind be given to something else."""
    with access.writing(Role.ADMIN, alias):
        stored = _kind(alias).old().filter(pk=alias.pk).first()
        if stored is None:
            raise Refusal(_("“%s” is not an old name, or is free already.") % alias)
        stored.free()
        meaning = {gettext_lazy("Stands for"): stored.merged_into}
        _audit(access, gettext_noop("Freed an old name"), stored, changed(stored, meaning, {}))
        access.depot.touch()


def delete_name(access: Access, item: Named) -> None:
    with access.writing(Role.ADMIN, item):
        if _is_in_use(item):
            raise Refusal(_("“%s” is in use. Deactivate or merge it instead.") % item)
        _kind(item).filter(merged_into=item).delete()
        item.delete()
        details = changed(item, facts_of(item), None)
        _audit(access, gettext_noop("Deleted an unused name"), item, details)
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


def _audit(access: Access, action: str, item: Named, details: Detailed) -> None:
    """The kind comes first, since a team and a component may share a name."""
    access.audit(action, details._replace(lines=[item._meta.verbose_name, *details.lines]))
