"""Failures that the student can do something about."""


class GencliError(Exception):
    """Its message says what to do."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


class UnavailableError(GencliError):
    """The server gave no usable answer; the same request may work later."""


class ApiError(GencliError):
    """The server refused the request."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
