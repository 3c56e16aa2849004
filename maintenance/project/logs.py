"""The server's log file, and the line that each request adds to it."""

import logging
import time
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

logger = logging.getLogger("roundhouse.requests")

FILE_BYTES = 10 * 2**20
OLD_FILES = 9

Handler = Callable[[HttpRequest], HttpResponseBase]


def start_log_file(port: int) -> Path:
    # A file for each server, because two processes cannot share a rotation.
    path = settings.DATA_DIR / "logs" / f"server-{port}.log"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    handler = RotatingFileHandler(path, "a", FILE_BYTES, OLD_FILES, "utf-8")
    handler.setFormatter(logging.Formatter(settings.LOG_FORMAT))
    logging.getLogger().addHandler(handler)
    logging.getLogger("roundhouse").setLevel(logging.INFO)
    return path


def log_requests(get_response: Handler) -> Handler:
    def logged(request: HttpRequest) -> HttpResponseBase:
        start = time.perf_counter()
        response = get_response(request)
        page = request.resolver_match and request.resolver_match.view_name
        if page != "health":
            logger.info(
                "%s %r %s %r %d %.0f ms",
                request.META.get("REMOTE_ADDR"),
                # Asking for request.user would query a database that may be what just failed.
                getattr(getattr(request, "_cached_user", None), "username", ""),
                request.method,
                "/first-admin/" if page == "first_admin" else request.path,
                response.status_code,
                1000 * (time.perf_counter() - start),
            )
        return response

    return logged
