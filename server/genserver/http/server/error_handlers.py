"""Every failure leaves as an AppError: JSON from the API, a page from the pages."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from gengrader.core.text import Text
from genserver.core.errors import AppError, invalid, not_found
from genserver.core.limits import MAX_FILES, MAX_UPLOAD_BYTES
from genserver.core.validation import as_validation_error
from genserver.http.context import language_of
from genserver.http.middleware.body_limit import RefusedBody
from genserver.http.pages.errors import error_page
from genserver.workers.pool import GradingFault

log = logging.getLogger(__name__)

_NOTHING_HERE = Text("There is nothing at this address.", "이 주소에는 아무것도 없습니다.")
_NOT_UNDERSTOOD = Text("The request was not understood: {why}", "요청을 이해할 수 없습니다: {why}")
_TOO_LARGE = Text(
    "This is too large to accept. A submission may have {files} files and {mb} MB in all. Clear "
    "a notebook's outputs, or move other files out of the folder.",
    "너무 커서 받을 수 없습니다. 제출물은 파일 {files}개, 합계 {mb} MB까지입니다. 노트북의 출력을 "
    "지우거나 다른 파일을 폴더 밖으로 옮기세요.",
).format(files=MAX_FILES, mb=MAX_UPLOAD_BYTES // 1_000_000)
_UNAVAILABLE = Text(
    "The server could not do this just now. Try again in a minute, and tell the staff if it "
    "keeps failing. Submitting the same files again uses no extra attempt.",
    "서버가 지금 요청을 처리하지 못했습니다. 잠시 뒤 다시 시도하고, 계속 실패하면 담당자에게 "
    "알리세요. 같은 파일을 다시 제출해도 제출 횟수는 더 차감되지 않습니다.",
)


def add_error_handlers(app: FastAPI) -> None:
    expected = (AppError, HTTPException, RequestValidationError, ClientDisconnect)
    for kind in (*expected, OperationalError, GradingFault, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, cause: Exception) -> Response:
    error = _as_app_error(cause)
    message = error.message.pick(language_of(request))
    headers = dict(cause.headers or {}) if isinstance(cause, HTTPException) else {}
    if error.retry_after:
        headers["Retry-After"] = str(error.retry_after)
    if request.url.path.startswith("/api/"):
        if error.status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        body = {"error": {"code": error.code, "message": message}}
        return JSONResponse(body, error.status, headers)
    response = error_page(request, error)
    response.headers.update(headers)
    return response


def _as_app_error(cause: Exception) -> AppError:
    match cause:
        case AppError():
            return cause
        case RefusedBody():
            return cause.error
        case HTTPException(status_code=404):
            return not_found(_NOTHING_HERE)
        case HTTPException(status_code=413):
            return AppError(413, "too_large", _TOO_LARGE)
        case HTTPException():
            return AppError(cause.status_code, "invalid", _NOT_UNDERSTOOD.format(why=cause.detail))
        case RequestValidationError():
            return as_validation_error(cause.errors())
        case ClientDisconnect():
            return invalid(_NOT_UNDERSTOOD.format(why="the upload was cut short"))
        case OperationalError() | GradingFault():
            log.error("a request failed: %s", getattr(cause, "orig", cause))
            return AppError(503, "unavailable", _UNAVAILABLE, retry_after=30)
    return AppError(500, "server_error", _UNAVAILABLE)  # uvicorn logs the traceback.
