"""The address of PostgreSQL, and what every connection to it is set to."""

import importlib.metadata
import re
from typing import Any

import psycopg
from psycopg.adapt import Dumper
from psycopg.conninfo import conninfo_to_dict

from gengrader.core.text import Text
from genserver.core.errors import invalid

# Jobs can be made again from the submissions, so each release of Procrastinate starts with tables
# of its own and needs no migration.
JOBS_SCHEMA = "procrastinate_" + re.sub(r"\W", "_", importlib.metadata.version("procrastinate"))

# With a bare @ or / in the password, libpq takes a part of it for the host, and quotes that.
_PLAIN_URL = re.compile(r"postgres(ql)?://([^@/]*@)?[^@]*")
_DEFAULTS = {
    "connect_timeout": "5",
    "fallback_application_name": "genserver",
    # A machine that vanishes closes no connection.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}

_BAD_URL = Text(
    "GENSERVER_DATABASE_URL must look like postgresql://user:password@host:5432/database. Write "
    "@ : / % in a password as %40 %3A %2F %25.",
    "GENSERVER_DATABASE_URL은 postgresql://user:password@host:5432/database 형식이어야 합니다. "
    "비밀번호의 @ : / %는 %40 %3A %2F %25로 입력하세요.",
)

SET_UP = f"""
    SELECT set_config('search_path', current_setting('search_path') || ', {JOBS_SCHEMA}', false),
        set_config('TimeZone', 'UTC', false)
"""


def parameters_of(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url) if _PLAIN_URL.fullmatch(url) else None
    except (psycopg.Error, UnicodeError):  # Its text may quote the password.
        given = None
    # Where the host was left out, the password is read as the port.
    if given is None or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
        raise invalid(_BAD_URL)
    return _DEFAULTS | given | {"client_encoding": "UTF8"}


def new_connection(parameters: dict[str, Any], *statements: str) -> psycopg.Connection[Any]:
    connection = psycopg.connect(**parameters)
    connection.adapters.register_dumper(str, _WithoutNul)
    connection.execute(";".join([SET_UP, *statements]).encode())
    connection.commit()
    return connection


class _WithoutNul(Dumper):
    """PostgreSQL's text cannot hold NUL. Nothing stored has one, so a search for it finds nothing."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\0", "\ufffd").encode()
