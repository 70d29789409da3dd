"""The log: one JSON object a line, on standard error."""

import logging
import re

from pythonjsonlogger.json import JsonFormatter

# Nothing logs a token or a link on purpose. This is for an error's text that happens to quote one.
_TOKEN = re.compile(r"(?<![0-9a-f])[0-9a-f]{48}(?![0-9a-f])")


class _WithoutTokens(JsonFormatter):
    def format(self, record: logging.LogRecord) -> str:
        vars(record).pop("color_message", None)  # uvicorn's copy of its message, for terminals.
        return super().format(record)

    def process_log_record(self, log_data: dict[str, object]) -> dict[str, object]:
        return {
            name: _TOKEN.sub("[secret]", value) if isinstance(value, str) else value
            for name, value in log_data.items()
        }


def start_logging(level: str) -> logging.Logger:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
    handler.setFormatter(
        _WithoutTokens(["levelname", "name", "message"], rename_fields=names, timestamp="time")
    )
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    return logging.getLogger("genserver")
