import re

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
