"""A thread that keeps every depot's alerts current while the server runs.

Any number of servers may each run one: what was checked and what was sent are in the database.
"""

import logging
import threading
import time

from django.db import connection

from depots.models import Depot

PAUSE_SECONDS = 5.0
# While people keep saving, the thread rests this many times as long as it computed.
REST_PER_WORK = 20
RETRY_SECONDS = 60.0

logger = logging.getLogger("roundhouse.alerts")


class Watcher(threading.Thread):
    def __init__(self, pause: float = PAUSE_SECONDS) -> None:
        super().__init__(name="alerts", daemon=True)
        self.pause = pause
        self._stopping = threading.Event()
        self._retry_at: dict[int, float] = {}
        self._prepared: dict[int, object] = {}

    def run(self) -> None:
        rest, first = 0.0, True
        while not self._stopping.wait(rest):
            started = time.thread_time()
            try:
                self.look()
            except Exception:
                logger.exception("The depots could not be read.")
            finally:
                # A fresh connection each round outlives a restart of the database.
                connection.close()
            # The first round also reads every record, which later ones do not.
            worked = 0 if first else time.thread_time() - started
            rest, first = min(max(self.pause, REST_PER_WORK * worked), RETRY_SECONDS), False

    def stop(self) -> None:
        self._stopping.set()
        self.join()

    def look(self) -> None:
        """One round. Trouble in one depot does not keep the others from being checked."""
        for depot in Depot.objects.all():
            if time.monotonic() >= self._retry_at.get(depot.pk, 0):
                try:
                    self._look_at(depot)
                except Exception:
                    logger.exception("The alerts of %r could not be checked or sent.", depot.name)
                    self._retry_at[depot.pk] = time.monotonic() + RETRY_SECONDS

    def _look_at(self, depot: Depot) -> None:
        # These load scipy, which the server should not wait for before it answers.
        from maintenance.alerts.mail import email_new_alerts
        from maintenance.alerts.services import check_alerts, needs_check
        from maintenance.dashboard.due import due_summary
        from maintenance.forecasts.expected import prepare

        if needs_check(depot):
            check_alerts(depot)
        # These two are kept in each process, so each server warms its own.
        if self._prepared.get(depot.pk) != (state := (depot.revision, depot.today())):
            prepare(depot)
            self._prepared[depot.pk] = state
        due_summary(depot)
        email_new_alerts(depot)


def start_watcher() -> Watcher:
    watcher = Watcher()
    watcher.start()
    return watcher
