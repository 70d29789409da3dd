"""Copying a course between an SQLite file and PostgreSQL, table by table, and checking the copy.

The tables are read off the file and not from the models, so that a backup can be taken before an
upgrade.
"""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Table
from sqlalchemy.types import NullType
from sqlmodel import UTCDateTime

from gengrader.core.text import Text
from genserver.core.errors import conflict
from genserver.db.migrate import migrate, revision_in

_BATCH, _BATCH_OF_FILES = 1000, 10
# What a command leaves behind in a database that has no course yet.
_INCIDENTAL = "remembered"
_LAST_ID = sa.text("""
    SELECT last_value FROM pg_sequences
    WHERE format('%I.%I', schemaname, sequencename) = pg_get_serial_sequence(:name, 'id')
""")
_GO_ON_AFTER = sa.text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)")

_NOT_EMPTY = Text(
    "The PostgreSQL database is not empty: it has rows in `{table}`. Nothing was overwritten. Name "
    "a new database in GENSERVER_DATABASE_URL.",
    "PostgreSQL 데이터베이스가 비어 있지 않습니다(`{table}` 테이블). 아무것도 덮어쓰지 않았습니다. "
    "GENSERVER_DATABASE_URL에 새 데이터베이스를 지정하세요.",
)
_DIFFERS = Text(
    "The copy of `{table}` differs from the original, so the copy was given up. The original is "
    "unchanged.",
    "`{table}` 테이블의 복사본이 원본과 달라 복사를 취소했습니다. 원본은 그대로입니다.",
)


@contextlib.contextmanager
def sqlite_file(file: Path) -> Iterator[Connection]:
    url = sa.URL.create("sqlite", database=str(file))
    engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
    with engine.connect() as connection:
        yield connection


def export(postgres: Connection, file: Path) -> None:
    """Into a new file, as a server on SQLite would have written it."""
    with sqlite_file(file) as sqlite:
        migrate(sqlite, revision_in(postgres) or "head")
        tables = _tables_in(sqlite)
        _copy(tables, postgres, sqlite)
        for name in _last_ids(sqlite):
            if last := postgres.scalar(_LAST_ID, {"name": name}):
                values = {"name": name, "last": last}
                sqlite.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
                sqlite.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
        sqlite.commit()


def load(sqlite: Connection, postgres: Connection) -> dict[str, int]:
    """Into empty tables of the same revision. Gives each table's number of rows."""
    tables = _tables_in(sqlite)
    for table in tables:
        if table.name == _INCIDENTAL:
            postgres.execute(sa.delete(table))
        elif postgres.scalar(sa.select(sa.exists().select_from(table))):
            raise conflict(_NOT_EMPTY.format(table=table.name))
    counts = _copy(tables, sqlite, postgres)
    last_ids = _last_ids(sqlite)  # These count the ids of erased rows too.
    for table in tables:
        if "id" in table.c:
            last = last_ids.get(table.name) or sqlite.scalar(sa.select(sa.func.max(table.c.id)))
            if last:
                postgres.execute(_GO_ON_AFTER, {"name": table.name, "last": last})
    return counts


def _tables_in(sqlite: Connection) -> list[Table]:
    """Each after those that it refers to."""
    metadata = sa.MetaData()

    @sa.event.listens_for(metadata, "column_reflect")
    def choose_type(inspector: object, table: Table, column: dict[str, Any]) -> None:
        if isinstance(column["type"], sa.DateTime):
            column["type"] = UTCDateTime()
        elif isinstance(column["type"], sa.JSON):
            column["type"] = NullType()  # Passed on as text, so `null` and NULL stay apart.

    metadata.reflect(sqlite)
    return [table for table in metadata.sorted_tables if table.name != "alembic_version"]


def _last_ids(sqlite: Connection) -> dict[str, int]:
    """For each table that never uses an id again."""
    query = """
        SELECT name, coalesce(seq, 0) FROM sqlite_master LEFT JOIN sqlite_sequence USING (name)
        WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'
    """
    return {row[0]: row[1] for row in sqlite.exec_driver_sql(query)}


def _copy(tables: list[Table], source: Connection, target: Connection) -> dict[str, int]:
    counts = {}
    for table in tables:
        count = sent = 0
        for batch in _batches(source, table):
            named = [dict(zip(table.c.keys(), row, strict=True)) for row in batch]
            target.execute(sa.insert(table), named)
            count, sent = count + len(batch), sent + _fingerprint(batch)
        if sum(map(_fingerprint, _batches(target, table))) != sent:
            raise conflict(_DIFFERS.format(table=table.name))
        counts[table.name] = count
    return counts


def _batches(connection: Connection, table: Table) -> Iterator[Sequence[sa.Row[Any]]]:
    columns = [sa.cast(c, sa.Text) if isinstance(c.type, NullType) else c for c in table.c]
    has_files = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
    query = sa.select(*columns).order_by(*table.primary_key)
    size = _BATCH_OF_FILES if has_files else _BATCH
    with connection.execute(query.execution_options(yield_per=size)) as result:
        yield from result.partitions(size)


def _fingerprint(batch: Sequence[sa.Row[Any]]) -> int:
    """A sum of each row's SHA-256, because the two databases sort text differently."""

    def of(row: sa.Row[Any]) -> int:
        cells = [hashlib.sha256(c).digest() if isinstance(c, bytes) else c for c in row]
        return int.from_bytes(hashlib.sha256(repr(cells).encode()).digest())

    return sum(map(of, batch))
