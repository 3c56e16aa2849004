"""Waitress, set up for a depot."""

import select
import socket
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.utils.translation import gettext as _
from waitress.task import ThreadedTaskDispatcher

from depots.errors import Refusal
from maintenance.tabular import limits

THREADS_PER_LANE = 12


class Lanes:
    """Saves queue behind an import. With threads of their own, they never hold up a reader."""

    def __init__(self) -> None:
        self.reading, self.saving = ThreadedTaskDispatcher(), ThreadedTaskDispatcher()
        for lane in (self.reading, self.saving):
            lane.set_thread_count(THREADS_PER_LANE)

    def add_task(self, channel: Any) -> None:
        # A request too malformed to parse has no method.
        reads = getattr(channel.requests[0], "command", "GET") in ("GET", "HEAD")
        (self.reading if reads else self.saving).add_task(channel)

    def shutdown(self) -> None:
        self.saving.shutdown()
        self.reading.shutdown()


def listen(host: str, port: int) -> socket.socket:
    # On Windows, Waitress's own socket would share a port that is in use rather than fail.
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as cause:
        raise Refusal(
            _("Cannot listen on %(address)s. Choose another --host or --port. %(cause)s")
            % {"address": f"{host}:{port}", "cause": cause}
        ) from cause


def create_server(listener: socket.socket) -> Any:
    proxy = {
        "trusted_proxy": settings.PROXY_ADDRESS,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    return waitress.create_server(
        get_wsgi_application(),
        _dispatcher=Lanes(),
        sockets=[listener],
        ident="Roundhouse",
        # A browser keeps up to six connections open, and Windows can watch 512 sockets.
        connection_limit=500,
        channel_timeout=30,
        cleanup_interval=10,
        asyncore_use_poll=hasattr(select, "poll"),
        # Above the import limit, so that a file somewhat too large gets the page's own message.
        max_request_body_size=2 * limits.FILE_BYTES,
        recv_bytes=limits.MEGABYTE // 4,
        **(proxy if settings.PROXY_ADDRESS else {}),
    )
