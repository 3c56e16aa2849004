"""The real settings, pointed at a folder of their own."""

import atexit
import os
import shutil
import tempfile

from tools.build_hook import compile_catalogue

os.environ["ROUNDHOUSE_DATA_DIR"] = tempfile.mkdtemp(prefix="roundhouse-tests-")
atexit.register(shutil.rmtree, os.environ["ROUNDHOUSE_DATA_DIR"], ignore_errors=True)
os.environ["ROUNDHOUSE_TIME_ZONE"] = "UTC"
os.environ["ROUNDHOUSE_LANGUAGE"] = "en"
# Playwright keeps an event loop in the test's thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
compile_catalogue()

from maintenance.project.settings import *  # noqa: E402, F403
from maintenance.project.settings import DATA_DIR, DATABASES  # noqa: E402

DATABASES["default"]["CONN_MAX_AGE"] = 0
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file rather than memory, so that threads lock each other as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client lists every static file when it starts.
WHITENOISE_AUTOREFRESH = True
