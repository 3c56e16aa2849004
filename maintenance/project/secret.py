import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp


def stored_secret_key(path: Path) -> str:
    """The installation's key, made on first use and readable by its owner only."""
    if not path.exists():
        handle, draft = mkstemp(dir=path.parent)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
            file.flush()
            os.fsync(handle)
        # Linking fails if another process got there first, so both end up with one whole key.
        with suppress(FileExistsError):
            os.link(draft, path)
        os.unlink(draft)
    return path.read_text().strip()
