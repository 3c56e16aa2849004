import io

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image


def upload(image, file_format="JPEG", **options):
    out = io.BytesIO()
    image.save(out, file_format, **options)
    return SimpleUploadedFile(f"picture.{file_format.lower()}", out.getvalue())


def picture(number=0):
    """Each number gives a different one."""
    return upload(Image.new("RGB", (40 + number, 30), "red"))
