"""Public data and other tools' answers, which live beside the checkout and are never committed."""

from pathlib import Path

import pytest

REFERENCE_DIR = Path(__file__).resolve().parents[2] / "shared"


def reference_file(name):
    path = REFERENCE_DIR / name
    if not REFERENCE_DIR.exists():
        pytest.skip("The reference data is not beside this checkout")
    assert path.exists(), f"The reference data lacks {name}"
    return path
