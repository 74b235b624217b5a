"""Keeps other web sites away from a server that any page in the user's browser can reach."""

import re

from flask import Response, abort, request

# Any port will do, so that the editor works through an SSH tunnel.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refuse_strangers() -> None:
    host = request.headers.get("Host", "")
    # Another name that leads here belongs to a site that has pointed its own at this machine.
    if not _OWN_HOST.fullmatch(host):
        abort(403, "The editor answers only as 127.0.0.1 or localhost. Use the address it printed.")
    own_origin = request.headers.get("Origin") in (None, f"http://{host}")
    # Browsers leave Origin off some requests. A link to the page itself does no harm.
    own_site = request.headers.get("Sec-Fetch-Site") in (None, "same-origin", "none")
    if not own_origin or not (own_site or request.path == "/"):
        abort(403, "The editor answers only its own page.")


def restrict(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
