"""Who may ask: only a browser that has the token, and only from the server's own page."""

import hmac

from flask import Flask, Response, abort, request

LOOPBACK = "127.0.0.1"

_HOST_NAMES = [LOOPBACK, "localhost", "[::1]"]
"""Any port is allowed, since an SSH tunnel may end at another."""

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # The page itself states the rest.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # The address has the token.
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str) -> None:
    """Refuse other host names, other origins, and requests without the token.

    The token is never put in a cookie, because browsers send a host's cookies to all its ports,
    where other users of the machine may listen.
    """
    app.config["TRUSTED_HOSTS"] = _HOST_NAMES

    @app.before_request
    def check() -> None:
        own_origin = f"{request.scheme}://{request.host}"
        if request.origin not in (None, own_origin):
            abort(403, "This server answers only its own page.")
        given = request.headers.get("Authorization", "").removeprefix("token ")
        if not hmac.compare_digest(
            (given or request.args.get("token", "")).encode(), token.encode()
        ):
            abort(403, "Open the whole address that `webstemma serve` printed, with its token.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
