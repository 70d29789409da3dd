"""What SQLite promises, PostgreSQL must promise too."""

import contextlib
import secrets
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from drills.cluster import query
from sqlalchemy.exc import OperationalError
from sqlmodel import SQLModel, func, select, text

from genserver.core.errors import AppError
from genserver.core.settings import Settings
from genserver.db.connect import connect
from genserver.db.models import AuditEntry, Person, SavedSetting
from genserver.db.postgres.database import WRITE_LOCK
from genserver.db.saved_settings import load_setting, save_setting
from genserver.features.people import accounts
from genserver.ops.checks import check_database
from support.mailbox import free_port
from support.server import eventually


@pytest.fixture
def url(course):
    return course.environment["GENSERVER_DATABASE_URL"]


@pytest.fixture
def another(course):
    """Each has connections of its own, as a process on another machine would."""
    with contextlib.ExitStack() as opened:
        yield lambda: opened.enter_context(contextlib.closing(connect(course.settings)))


def test_many_may_start_on_an_empty_database_and_get_the_models_tables(course, another):
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda _: course.json("roster", "list"), range(3))) == [[]] * 3
    with another().reading() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, SQLModel.metadata) == []


def test_a_write_is_alone_from_its_first_read_whatever_the_defaults(url, another):
    query(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = off")
    query(
        url,
        f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_isolation = serializable",
    )
    databases = [another() for _ in range(4)]
    save_setting(databases[0], "heartbeat", "0")

    def count_up(database):
        for _ in range(25):
            with database.writing() as session:
                row = session.get(SavedSetting, "heartbeat")
                row.value = str(int(row.value) + 1)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_up, databases))
    assert load_setting(databases[0], "heartbeat") == "100"
    with databases[0].writing() as session:
        assert session.scalar(text("SHOW synchronous_commit")) == "on"


def test_a_read_sees_one_moment(course, another):
    people = select(func.count()).select_from(Person)
    with another().reading() as session:
        assert session.exec(people).one() == 0
        course.enrol()
        assert session.exec(people).one() == 0


def test_a_held_lock_is_waited_for_and_then_is_an_error(url, another, monkeypatch):
    monkeypatch.setattr("genserver.db.database._BUSY_SECONDS", 2)
    database = another()
    with psycopg.connect(url) as other:
        other.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK])
        with pytest.raises(OperationalError, match="lock timeout"):
            save_setting(database, "heartbeat", "early")
        assert load_setting(database, "heartbeat") is None
    save_setting(database, "heartbeat", "late")
    assert load_setting(database, "heartbeat") == "late"


def test_a_commit_without_an_answer_is_not_called_a_failure(url, another):
    database = another()
    with pytest.raises(AppError, match="may or may not"), database.writing() as session:
        query(url, "SELECT pg_terminate_backend(%s, 60000)", session.scalar(func.pg_backend_pid()))
    save_setting(database, "heartbeat", "again")
    assert load_setting(database, "heartbeat") == "again"


def test_people_are_in_the_same_order_as_on_sqlite(another):
    logins = ["sample-b", "sample-B", "sample_a", "sample-10", "sample-2", "sample-가", "Sample"]
    with another().writing() as session:
        session.add_all(Person(login=login) for login in logins)
        assert [person.login for person in accounts.students(session)] == sorted(logins)
        by_language = text('SELECT login FROM person ORDER BY login COLLATE "default"')
        assert session.scalars(by_language).all() != sorted(logins)


def test_odd_characters_are_kept_in_json_and_find_nothing_in_a_search(another):
    database, odd = another(), "\0 \ud800 한글"
    with database.writing() as session:
        session.add(AuditEntry(action="sample", changes={"name": ["", odd]}, reason=""))
    with database.reading() as session:
        assert session.exec(select(AuditEntry.changes)).one() == {"name": ["", odd]}
        assert session.exec(select(AuditEntry).filter_by(action="sam\0ple")).all() == []


def test_a_newer_database_or_another_encoding_is_refused(course, cluster, url):
    course.enrol()
    query(url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(AppError, match="newer version"):
        connect(course.settings)
    latin = cluster.new_database("ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(AppError, match="in LATIN1"):
        connect(Settings(data=course.data, database_url=latin))


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("postgresql://course:{0}@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://course:{0}@127.0.0.1:{closed}/course", "refused"),
        ("postgresql://course:a@{0}@127.0.0.1:{port}/course", "%40"),
        ("postgresql://course:{0}/a@127.0.0.1:{port}/course", "%40"),
        ("postgresql://course:{0}%zz@127.0.0.1:{port}/course", "%40"),
        ("postgresql://127.0.0.1:{0}/course", "must look like"),
        ("mysql://course:{0}@127.0.0.1:{port}/course", "must look like"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(tmp_path, cluster, shape, words):
    password = f"x{secrets.token_hex(6)}"
    url = shape.format(password, port=cluster.port, closed=free_port())
    finding = check_database(Settings(data=tmp_path, database_url=url))
    assert finding.verdict == "fail" and words in finding.words.en
    assert password not in finding.words.en + finding.words.ko


def test_a_command_says_plainly_that_postgres_is_down(course, cluster, url):
    down = url.replace(f":{cluster.port}/", f":{free_port()}/")
    said = course.run("grades", status=1, GENSERVER_DATABASE_URL=down).stderr
    assert "cannot be used" in said and cluster.password not in said


def test_doctor_wants_fsync(course, cluster):
    assert check_database(course.settings).verdict == "ok"
    try:
        cluster.administer("ALTER SYSTEM SET fsync = off")
        cluster.administer("SELECT pg_reload_conf()")
        eventually(lambda: "`fsync` off" in check_database(course.settings).words.en)
    finally:
        cluster.administer("ALTER SYSTEM RESET fsync")
        cluster.administer("SELECT pg_reload_conf()")
