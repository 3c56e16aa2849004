"""For every form: nothing is sent twice, and nothing typed is lost.

Django masks the CSRF token anew for each page, so the same token with the same values can only be
the same form sent again. static/toolkit/drafts.js keeps what was typed until it is told that the
server has it.
"""

import datetime as dt
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.db import DatabaseError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from depots.models import Submission

KEPT_FOR = dt.timedelta(days=1)
DOUBLE_CLICK = dt.timedelta(seconds=10)
MOST_WAIT_SECONDS = 30
POLL_SECONDS = 0.05
RECEIPT_COOKIE, RECEIPT_LENGTH = "form-received", 16


class SendOnce:
    """Middleware. It goes after those for CSRF, signing in and messages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if digest := getattr(request, "first_submission", None):
            # A failure to note the answer must not hide the answer itself.
            with suppress(DatabaseError):
                _settle(request, response, Submission.objects.filter(pk=digest))
        return response

    def process_view(
        self, request: HttpRequest, view: Any, *_arguments: Any
    ) -> HttpResponse | None:
        if request.method != "POST" or not getattr(view, "login_required", True):
            return None
        if getattr(view, "csrf_exempt", False) or "csrfmiddlewaretoken" not in request.POST:
            return None
        digest, deadline = _digest(request), time.monotonic() + MOST_WAIT_SECONDS
        while time.monotonic() < deadline:
            with transaction.atomic():
                Submission.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()
                first, is_new = Submission.objects.get_or_create(pk=digest)
            if is_new:
                request.first_submission = digest  # type: ignore[attr-defined]
                return None
            if first.location:
                return _same_answer(request, first)
            time.sleep(POLL_SECONDS)
        messages.warning(
            request,
            _("This form was already sent. See whether it was saved before you send it again."),
        )
        return HttpResponseRedirect(_page_of_form(request) or "/")


def _digest(request: HttpRequest) -> str:
    sent = (request.user.pk, request.get_full_path(), sorted(request.POST.lists()))
    digest = hashlib.sha256(repr(sent).encode())
    for _name, files in request.FILES.lists():
        for file in files:
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()


def _settle(request: HttpRequest, response: HttpResponseBase, submission: Any) -> None:
    """A form that was saved redirects. Any other may be sent again."""
    if response.get("Location"):
        said = [(message.level, str(message)) for message in messages.get_messages(request)]
        _say(request, said)  # again, since reading a message uses it up
        if all(level != messages.ERROR for level, _text in said):
            submission.update(location=response["Location"], messages=said)
            _give_receipt(request, response)
            return
    submission.delete()


def _say(request: HttpRequest, said: list[tuple[int, str]]) -> None:
    for level, text in said:
        messages.add_message(request, level, text)


def _same_answer(request: HttpRequest, first: Submission) -> HttpResponse:
    if timezone.now() - first.at > DOUBLE_CLICK:
        messages.info(request, _("This form was already sent, so nothing was saved again."))
    # Unless the browser took the first answer's cookie before it gave up on that answer.
    elif not len(messages.get_messages(request)):
        _say(request, first.messages)
    _give_receipt(request, response := HttpResponseRedirect(first.location))
    return response


def _give_receipt(request: HttpRequest, response: HttpResponseBase) -> None:
    # The start of a masked token is its random mask, which gives nothing away.
    receipt = request.POST["csrfmiddlewaretoken"][:RECEIPT_LENGTH]
    response.set_cookie(RECEIPT_COOKIE, receipt, samesite="Lax", secure=request.is_secure())


def _page_of_form(request: HttpRequest) -> str:
    referer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referer, request.get_host()):
        return ""
    return urlsplit(referer)._replace(scheme="", netloc="").geturl()


class SignInThenReturn(LoginRequiredMiddleware):
    """After an expired sign-in, back to the page that had the form, where its draft waits."""

    def handle_no_permission(self, request: HttpRequest, view: Any) -> HttpResponseRedirect:
        if request.method == "POST" and (page := _page_of_form(request)):
            return redirect_to_login(page)
        return super().handle_no_permission(request, view)


def expired_page(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "403_csrf.html", {"back_url": _page_of_form(request)}, status=403)


def confirmation(*facts: Any) -> str:
    """What a warning's form sends back as `confirmed`. It no longer fits once a fact changes."""
    return hashlib.sha256(repr([getattr(f, "pk", f) for f in facts]).encode()).hexdigest()[:16]
