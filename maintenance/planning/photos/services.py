import hashlib
from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from depots.access import Access
from depots.errors import Refusal
from depots.models import Role
from maintenance.planning.orders.models import WorkOrder
from maintenance.planning.photos import albums
from maintenance.planning.photos.images import reencode
from maintenance.planning.photos.models import Photo


def add_photos(
    access: Access, order: WorkOrder, files: Sequence[File], line_id: int | None = None
) -> list[Photo]:
    """All of them or none. One that is already there is returned, and not stored again."""
    albums.require_sight(access, order)
    if not files:
        raise Refusal(_("Take or choose a photo first."))
    _require_room(len(files))
    # Before the lock: decoding takes far longer than the depot's other writers should wait.
    pictures = {hashlib.sha256(each.image).hexdigest(): each for each in map(reencode, files)}
    with access.writing(Role.DRIVER, order):
        line = None if line_id is None else order.checklist().filter(pk=line_id).first()
        if line is None and line_id is not None:
            raise Refusal(_("That line is not on %s.") % order)
        ticket = line.ticket if line else order
        there = ticket.photos.filter(line=line) if ticket.is_scheduled else ticket.photos.all()
        known = set(there.values_list("digest", flat=True))
        _require_room(len(known | pictures.keys()))
        for digest, picture in pictures.items():
            if digest not in known:
                ticket.photos.create(
                    line=line, added_by=access.person, digest=digest, **picture._asdict()
                )
        return list(albums.photos_of(ticket).filter(pk__in=there, digest__in=pictures))


def remove_photo(access: Access, photo: Photo) -> None:
    """For good: a photo that should not have been taken must not linger."""
    with access.writing(Role.DRIVER, photo.order):
        photo = albums.find_photo(access, photo.pk)
        if not albums.may_remove(access, photo):
            raise PermissionDenied
        access.audit(gettext_noop("Removed a photo"), f"{photo} ({photo.added_by})")
        photo.delete()


def _require_room(count: int) -> None:
    if count > albums.MOST_PHOTOS:
        raise Refusal(_("A defect or a line has at most %d photos.") % albums.MOST_PHOTOS)
