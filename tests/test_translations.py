import datetime as dt
import re

from django.utils import translation
from django.utils.timesince import timesince

from tools import messages

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]")


def translations():
    for message in messages.read_catalogue():
        if message.id:
            yield (message.id, message.context), "".join(message.string)


def test_every_text_has_its_chinese():
    used = set(messages.texts_in_use())
    assert len(used) > 1000
    assert used - {text for text, chinese in translations() if chinese} == set()


def test_translations_keep_their_placeholders():
    for (text, _context), chinese in translations():
        english = text if isinstance(text, str) else text[1]
        assert sorted(PLACEHOLDER.findall(chinese)) == sorted(PLACEHOLDER.findall(english)), text


def test_our_catalogue_does_not_spoil_djangos_durations():
    start = dt.datetime(2026, 9, 1, 8)
    with translation.override("zh-hans"):
        assert timesince(start, start.replace(hour=10, minute=5)).split() == [
            "2",
            "小时",
            "5",
            "分钟",
        ]
