"""An uploaded picture as a new, upright JPEG that holds its pixels and nothing else."""

import io
from typing import NamedTuple

from django.core.files import File
from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from depots.errors import Refusal

FORMATS = ("JPEG", "PNG", "WEBP")
MOST_MEGABYTES = 20
MOST_MEGAPIXELS = 65
LONGEST_SIDE = 2000
THUMBNAIL_SIDE = 360
QUALITY = 82


class Picture(NamedTuple):
    image: bytes
    thumbnail: bytes
    width: int
    height: int


def reencode(file: File) -> Picture:
    if file.size > MOST_MEGABYTES * 2**20:
        raise Refusal(
            _("“%(name)s” is larger than %(most)d MB.")
            % {"name": file.name, "most": MOST_MEGABYTES}
        )
    try:
        pixels = _upright_pixels(file)
    except Image.DecompressionBombError:
        raise Refusal(
            _("“%(name)s” has more than %(most)d megapixels.")
            % {"name": file.name, "most": MOST_MEGAPIXELS}
        ) from None
    except (OSError, ValueError, SyntaxError):  # how Pillow reports a damaged file
        raise Refusal(_("“%s” is damaged, or not a JPEG, PNG or WebP photo.") % file.name) from None
    image, size = _jpeg(pixels), pixels.size
    pixels.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return Picture(image, _jpeg(pixels), *size)


def _upright_pixels(file: File) -> Image.Image:
    image: Image.Image = Image.open(file, formats=FORMATS)
    if image.width * image.height > MOST_MEGAPIXELS * 10**6:
        raise Image.DecompressionBombError
    # A JPEG can be decoded at a fraction of its size, in a fraction of the time and memory.
    image.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
    if image.mode == "I;16":
        image = image.point(lambda level: level / 256)
    if image.mode != "RGB" or image.has_transparency_data:
        image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image = ImageOps.exif_transpose(image)
    # A new image has none of the old one's location, comments or other metadata.
    bare = Image.new("RGB", image.size, "white")
    bare.paste(image, mask=image if image.mode == "RGBA" else None)
    return bare


def _jpeg(image: Image.Image) -> bytes:
    out = io.BytesIO()
    image.save(out, "JPEG", quality=QUALITY)
    return out.getvalue()
