"""Tells a webhook of a bad night. Its address is a secret, so no message and no file holds it."""

import json
import os
import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError

import tenacity
from dotenv import dotenv_values

from ebench.errors import InputError
from ebench.models.library import dotenv_file
from ebench.store.nights import Night, Report

VARIABLE = "EBENCH_WEBHOOK_URL"
_SECONDS = 10


def notify(night: Night, report: Report) -> str | None:
    """Posts the report of a night that had trouble, if a webhook is set. Returns the reason if it could not."""
    if not report.troubles:
        return None
    try:
        address = os.environ.get(VARIABLE) or dotenv_values(stream=dotenv_file()).get(VARIABLE)
    except InputError as error:
        return f"No webhook was called: {error}"
    if not address:
        return None
    if not address.startswith(("http://", "https://")):
        return f"The webhook was not called: {VARIABLE} should start with https:// or http://."
    body = {"text": report.text(night.label), "label": night.label, "troubles": report.troubles}
    try:
        _post(address, json.dumps(body | report.model_dump(mode="json")).encode())
    except HTTPError as error:
        return f"The webhook in {VARIABLE} answered with status {error.code}."
    except (OSError, ValueError, HTTPException):  # their messages may quote the address
        return f"The webhook in {VARIABLE} could not be reached."
    return None


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, HTTPError):
        return error.code == 429 or error.code >= 500
    return isinstance(error, OSError)


@tenacity.retry(
    retry=tenacity.retry_if_exception(_is_transient),
    stop=tenacity.stop_after_attempt(3),
    wait=tenacity.wait_exponential(0.5),
    reraise=True,
)
def _post(address: str, body: bytes) -> None:
    # Without the handler of redirects, which would drop the body and report success.
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler,
        urllib.request.HTTPHandler,
        urllib.request.HTTPSHandler,
        urllib.request.HTTPErrorProcessor,
        urllib.request.HTTPDefaultErrorHandler,
    ):
        opener.add_handler(handler())
    headers = {"Content-Type": "application/json", "User-Agent": "ebench"}
    opener.open(urllib.request.Request(address, body, headers), timeout=_SECONDS).close()
