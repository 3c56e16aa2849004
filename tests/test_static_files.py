import re
from pathlib import Path

from django.contrib.staticfiles import finders

TEMPLATES = Path(__file__).parents[1] / "templates"


def test_every_file_that_a_template_names_exists():
    texts = (path.read_text(encoding="utf-8") for path in TEMPLATES.rglob("*.html"))
    named = {name for text in texts for name in re.findall(r"{% static ['\"]([^'\"]+)", text)}
    assert len(named) > 10
    assert [name for name in sorted(named) if not finders.find(name)] == []
