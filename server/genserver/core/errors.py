"""The one way in which the server says no. Routes, pages and commands each show it their way."""

from gengrader.core.text import Text

NO_SUCH_SUBMISSION = Text("There is no such submission.", "그런 제출물은 없습니다.")


class AppError(Exception):
    def __init__(
        self, status: int, code: str, message: Text, retry_after: int | None = None
    ) -> None:
        super().__init__(message.en)
        self.status = status
        self.code = code
        self.message = message
        self.retry_after = retry_after


def invalid(message: Text) -> AppError:
    return AppError(400, "invalid", message)


def not_found(message: Text) -> AppError:
    """Also for what exists but is not the caller's."""
    return AppError(404, "not_found", message)


def conflict(message: Text) -> AppError:
    """Someone else has changed it since the caller last looked."""
    return AppError(409, "conflict", message)


def rate_limited(seconds: int, limit: Text) -> AppError:
    message = Text(
        "Too many tries in a short time: the limit is {limit}. Wait {seconds} seconds, then try again.",
        "짧은 시간에 너무 많이 시도했습니다(제한: {limit}). {seconds}초 뒤에 다시 시도하세요.",
    ).format(seconds=seconds, limit=limit)
    return AppError(429, "too_often", message, retry_after=seconds)
