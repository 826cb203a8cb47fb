"""Every refusal and failure, as one shape of JSON."""

import logging
from collections.abc import Sequence
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException

from novinka.errors import FieldError, InputError, NotFoundError, NovinkaError, StoreError

logger = logging.getLogger(__name__)

LISTED_ROWS = 100


class RowProblem(msgspec.Struct, omit_defaults=True):
    row: int  # counted from 1
    error: str
    field: str = ""


class Problem(msgspec.Struct, omit_defaults=True):
    error: str
    field: str = ""
    rows: list[RowProblem] = []


class RefusalError(NovinkaError):
    """A request that is turned away for a reason of HTTP's own: its key, its size or its rate."""

    def __init__(self, status: int, field: str, cause: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(f"{field}: {cause}")
        self.status, self.field, self.headers = status, field, headers


class BadBatchError(InputError):
    def __init__(self, problems: Sequence[tuple[int, InputError]]) -> None:
        number, first = problems[0]
        others = f" ({len(problems):,} rows are wrong)" if len(problems) > 1 else ""
        super().__init__(f"row {number}: {first}{others}. Nothing was stored")
        self.rows = [RowProblem(row, str(error), getattr(error, "field", "")) for row, error in problems[:LISTED_ROWS]]
        self.field = self.rows[0].field or "body"


def answer(request: Request[Any, Any, Any], error: Exception) -> Response[Problem]:
    if isinstance(error, ValidationException) and isinstance(error.extra, list) and error.extra:
        error = FieldError(error.extra[0].get("key", "body"), error.extra[0]["message"])
    message, headers = str(error), getattr(error, "headers", None)
    match error:
        case RefusalError():
            status = error.status
        case NotFoundError():
            status = 404
        case StoreError():  # its message names paths and hosts, which are for the log alone
            logger.error("%s", error)
            status, message, headers = 503, "the store cannot be used just now; try again", {"Retry-After": "5"}
        case NovinkaError():
            status = 400
        case HTTPException() if error.status_code < 500:
            status, message = error.status_code, error.detail
        case _:
            logger.error("%s %s failed", request.method, request.scope.get("path_template"), exc_info=error)
            status, message = 500, "this is a fault in Novinka; the server's log has the details"
    message = message.encode(errors="replace").decode()
    problem = Problem(message, getattr(error, "field", ""), error.rows if isinstance(error, BadBatchError) else [])
    return Response(problem, status_code=status, headers=headers)
