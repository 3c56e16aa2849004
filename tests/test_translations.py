import datetime as dt
import re
from collections import defaultdict

from django.utils import translation
from django.utils.timesince import timesince

from tools import messages

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]")


def translations():
    for package in messages.packages():
        for message in messages.read(package):
            if message.id:
                string = message.string[0] if message.pluralizable else message.string
                yield (message.id, message.context), string


def test_every_text_has_its_chinese():
    translated = {text for text, chinese in translations() if chinese}
    used = {text for package in messages.packages() for text in messages.texts(package)}
    assert len(used) > 1000
    assert used - translated == set()


def test_translations_keep_their_placeholders():
    for (text, _context), chinese in translations():
        english = text if isinstance(text, str) else text[1]
        assert sorted(PLACEHOLDER.findall(chinese)) == sorted(PLACEHOLDER.findall(english)), text


def test_a_text_has_the_same_chinese_in_every_catalogue():
    """Django merges the catalogues, so only one of two translations would ever show."""
    versions = defaultdict(set)
    for text, chinese in translations():
        versions[text].add(chinese)
    assert {text: found for text, found in versions.items() if len(found) > 1} == {}


def test_no_catalogue_spoils_djangos_own_durations():
    start = dt.datetime(2026, 9, 1, 8)
    with translation.override("zh-hans"):
        assert timesince(start, start.replace(hour=10, minute=5)).split() == [
            "2",
            "小时",
            "5",
            "分钟",
        ]
