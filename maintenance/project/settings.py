"""Settings. Everything a site may change comes from the environment: see docs/operations.md."""

import gc
import os
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import environ
import platformdirs
import tzlocal
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from maintenance.project.secret import stored_secret_key

# At Python's default of 700, pages that build many small objects spend half their time collecting.
gc.set_threshold(50_000)

# The arrays here are small, and numpy's threads spin while they wait for each other on a busy PC.
# This works only before numpy is imported, which the settings are.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries templates, static files and examples inside the package; a checkout, beside it.
ASSET_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
EXAMPLES_DIR = ASSET_DIR / "examples"

DEMO = env.bool("ROUNDHOUSE_DEMO", False)
DATA_DIR = Path(
    env.str("ROUNDHOUSE_DATA_DIR", "") or platformdirs.user_data_dir("roundhouse", appauthor=False)
).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
if DEMO:
    DATA_DIR /= "demo"
    DATA_DIR.mkdir(exist_ok=True)

GIVEN_SECRET_KEY = env.str("ROUNDHOUSE_SECRET_KEY", "")
SECRET_KEY = GIVEN_SECRET_KEY or stored_secret_key(DATA_DIR / "secret-key")
DEBUG = False
NAMED_HOSTS = env.list("ROUNDHOUSE_HOSTS", default=[])
ALLOWED_HOSTS = [*NAMED_HOSTS, "localhost", "127.0.0.1", "[::1]"]

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", "") and not DEMO:
    if not env.str("DATABASE_URL").startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ImproperlyConfigured("DATABASE_URL must be like postgres://user:password@host/name")
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "roundhouse.sqlite3",
        }
    }
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # Writers queue at BEGIN, for longer than the largest import holds the lock.
        "transaction_mode": "IMMEDIATE",
        "timeout": 900,
        # WAL lets people read during a write; FULL keeps an acknowledged write through a power cut.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA mmap_size=1073741824;"
            "PRAGMA journal_size_limit=67108864"
        ),
    }
elif find_spec("psycopg"):
    # So that /health/ answers while the database's machine does not.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
else:
    raise ImproperlyConfigured('PostgreSQL needs its driver: pip install "psycopg[binary]"')
DATABASES["default"].update(CONN_MAX_AGE=60, CONN_HEALTH_CHECKS=True)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "maintenance.project",
    "maintenance.api",
    "maintenance.alerts",
    "maintenance.planning",
    "maintenance.diagnosis",
    "maintenance.forecasts",
    "maintenance.analysis",
    "maintenance.imports",
    "maintenance.records",
    "depots",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "bootstrap",
    "django_bootstrap5",
    "django_htmx",
    "django_tables2",
    "django_tomselect",
    "ninja",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "maintenance.project.logs.log_requests",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "depots.toolkit.submissions.SignInThenReturn",
    "django.contrib.messages.middleware.MessageMiddleware",
    "depots.toolkit.submissions.SendOnce",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "maintenance.project.urls"
WSGI_APPLICATION = "maintenance.project.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "maintenance.project.menu.navigation",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "django_bootstrap5.templatetags.django_bootstrap5",
                "depots.toolkit.tags",
            ],
        },
    }
]
DJANGO_TABLES2_TEMPLATE = "toolkit/table.html"
BOOTSTRAP5 = {
    "set_placeholder": False,
    "field_renderers": {"default": "depots.toolkit.fields.PlainFieldRenderer"},
}
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIR / "static"]
# Served straight from the packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = env.str("ROUNDHOUSE_LANGUAGE", "en")
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = int(timedelta(days=365).total_seconds())
FORMAT_MODULE_PATH = "maintenance.project.formats"
TIME_ZONE = env.str("ROUNDHOUSE_TIME_ZONE", "") or tzlocal.get_localzone_name() or "UTC"
try:
    ZoneInfo(TIME_ZONE)
except (KeyError, ValueError):
    raise ImproperlyConfigured("Set ROUNDHOUSE_TIME_ZONE to a name such as Asia/Shanghai") from None

AUTH_USER_MODEL = "depots.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
CSRF_FAILURE_VIEW = "depots.toolkit.submissions.expired_page"
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "start"
LOGOUT_REDIRECT_URL = "sign_in"

# A shop floor shares terminals, so the lock is on the name at that address, not the address alone.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "depots/locked_out.html"

# Cookies ignore the port, so the demo's would sign people out of a real site on the same PC.
SESSION_COOKIE_NAME = "roundhouse-demo" if DEMO else "roundhouse"
# The mileage grid and a repair's checklist post a field or more for each row.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

HTTPS = env.bool("ROUNDHOUSE_HTTPS", False)
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_HSTS_SECONDS = int(timedelta(days=365).total_seconds()) if HTTPS else 0
SECURE_REDIRECT_EXEMPT = [r"^health/$"]
# Only this peer is believed about the scheme, and about the address that a lock-out applies to.
PROXY_ADDRESS = env.str("ROUNDHOUSE_PROXY", "127.0.0.1" if HTTPS else "")

if env.str("ROUNDHOUSE_EMAIL_URL", ""):
    globals().update(env.email_url("ROUNDHOUSE_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("ROUNDHOUSE_EMAIL_FROM", "roundhouse@localhost")

LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": LOG_FORMAT}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "line", "level": "WARNING"}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
