"""The one form in which the server refuses a request: a status, and `{"error": message}`."""

import json

from starlette.exceptions import HTTPException
from starlette.responses import Response


class RefusalError(HTTPException):
    """`retry_after` is the number of seconds after which the same request may succeed."""

    def __init__(self, status: int, message: str, retry_after: int | None = None) -> None:
        super().__init__(status, message, {"Retry-After": str(retry_after)} if retry_after else None)


def refusal_response(refusal: HTTPException) -> Response:
    return Response(json.dumps({"error": refusal.detail}), refusal.status_code, refusal.headers, "application/json")
