from itertools import count

import pytest


@pytest.fixture
def write(tmp_path):
    """Save lines of text, or bytes, as a new file."""
    numbers = count(1)

    def save(*lines):
        path = tmp_path / f"log{next(numbers)}.csv"
        path.write_bytes(lines[0] if isinstance(lines[0], bytes) else "\n".join(lines).encode())
        return path

    return save
