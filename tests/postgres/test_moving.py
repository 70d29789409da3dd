"""Moving a course from SQLite, and backups that pass between the two databases."""

import contextlib
import io
import shutil
import sqlite3

import pytest
from drills.cluster import query

from genserver.core.errors import AppError
from genserver.db.backup_file import save_backup
from genserver.db.connect import connect, connect_to_postgres
from genserver.ops.move_to_postgres import move_course
from genserver.ops.restore import restore_course
from support.manual import follow
from support.server import SAMPLE_COURSE, Course, run

RIGHT = {"solution.py": b"def double(x): return x + x", "메모.bin": bytes(range(256))}


@pytest.fixture
def old(course):
    """The same data folder, before GENSERVER_DATABASE_URL is set."""
    with Course(course.data, in_sqlite=True) as in_sqlite:
        yield in_sqlite


@pytest.fixture
def target(course):
    with contextlib.closing(connect_to_postgres(course.settings)) as database:
        yield database


def dump(file):
    with contextlib.closing(sqlite3.connect(file)) as connection:
        return sorted(line for line in connection.iterdump() if line.startswith("INSERT"))


def test_a_course_moves_whole_and_goes_on(course, old, tmp_path):
    old.serve("--course", SAMPLE_COURSE)
    staff, student, erased = old.enrol("instructor"), old.enrol(name="예시"), old.enrol()
    staff.send("PATCH", "/assignments/doubling/policy", {"due": "2099-01-01T00:00+09:00"})
    graded = student.submit("doubling", RIGHT)
    (tmp_path / "hold").touch()
    waiting = student.submit("doubling", {"solution.py": b"def double(x): return 2 * x"}, wait=0)
    last_id = erased.submit("doubling", RIGHT, wait=0)["id"]
    staff.send("POST", f"/people/{erased.login}/erase")
    grades = staff.get("/grades").json()
    assert "Stop it first" in course.run("move-to-postgres", status=1).stderr
    old.process.kill()  # What is still in the journal must come along too.
    old.process.wait()
    (tmp_path / "hold").unlink()

    assert "move-to-postgres" in course.run("grades", status=1).stderr
    assert "submitted_file" in course.run("move-to-postgres").stdout
    assert "has moved" in old.run("grades", status=1).stderr
    with contextlib.closing(connect(course.settings)) as database:
        database.copy_to(tmp_path / "back.sqlite3")
    assert dump(tmp_path / "back.sqlite3") == dump(course.data / "moved-to-postgres.sqlite3")

    course.url = old.url
    course.serve()
    assert student.get(f"/submissions/{graded['id']}").json() == graded
    assert student.get(f"/submissions/{waiting['id']}?wait=100").json()["score"] == 60
    assert staff.get("/grades").json() == grades
    again = student.submit("doubling", {"solution.py": b"def double(x): return x"})
    assert (again["id"], again["attempt"]) == (last_id + 1, 3)


def test_servers_on_postgres_share_a_folder_and_keep_their_temporary_files(course, old):
    course.serve()
    (first,) = (course.data / "tmp").iterdir()
    with Course(course.data) as second:
        second.log = course.log.with_name("second.log")
        second.serve(**course.environment)
        assert first.is_dir() and len(list(first.parent.iterdir())) == 2
        assert "Another server" in old.run("serve", "--port", "0", status=1).stderr
    assert list(first.parent.iterdir()) == [first]


def test_a_move_overwrites_nothing(course, old):
    with pytest.raises(AppError, match="no course"):
        move_course(course.settings)
    there = course.enrol().login
    here = old.enrol().login
    with pytest.raises(AppError, match="not empty"):
        move_course(course.settings)
    url = course.environment["GENSERVER_DATABASE_URL"]
    assert query(url, "SELECT login FROM person") == [(there,)]
    assert old.sql("SELECT login FROM person") == [(here,)]


def test_a_copy_that_differs_is_given_up(course, old):
    login = old.enrol().login
    old.sql("UPDATE token SET purpose = 'a' || char(0)")  # Which PostgreSQL cannot hold.
    with pytest.raises(AppError, match="`token` differs"):
        move_course(course.settings)
    assert query(course.environment["GENSERVER_DATABASE_URL"], "SELECT * FROM person") == []
    assert old.sql("SELECT login FROM person") == [(login,)]


def test_a_restore_overwrites_nothing(course, target, tmp_path):
    login = course.enrol().login
    save_backup(target, tmp_path / "saved.zip")
    backup = io.BytesIO((tmp_path / "saved.zip").read_bytes())
    with pytest.raises(AppError, match="not empty"):
        restore_course(backup, course.settings.model_copy(update={"data": tmp_path / "new"}))
    assert course.sql("SELECT login FROM person") == [(login,)]
    assert list((tmp_path / "new").iterdir()) == []


def test_postgres_own_dump_brings_the_course_up_again(course, tmp_path):
    course.serve("--course", SAMPLE_COURSE, GENSERVER_WEB_ONLY="true")
    student = course.enrol()
    id = student.submit("doubling", RIGHT, wait=0)["id"]
    with Course(tmp_path / "new") as new:
        source, copy = (each.environment["GENSERVER_DATABASE_URL"] for each in (course, new))
        run(["pg_dump", "--format=custom", "--file=course.dump", source], cwd=tmp_path)
        run(["pg_restore", "--no-owner", f"--dbname={copy}", "course.dump"], cwd=tmp_path)
        course.stop()
        new.url = course.url
        new.serve()
        assert student.get(f"/submissions/{id}?wait=100").json()["score"] == 60


def test_an_operator_follows_the_guide(course, old, tmp_path):
    shutil.copytree(SAMPLE_COURSE, tmp_path / "my-course")
    student = old.enrol()
    serving, moved, restored = (course.cluster.new_database() for _ in range(3))
    follow(
        "docs/scaling.md",
        tmp_path,
        old.environment | {"NEW_DATABASE_URL": restored, "GENSERVER_DATA": str(tmp_path / "new")},
        ours={"postgresql://gencourse:PASSWORD@db.example.edu/gencourse": serving},
        before={
            "genserver move": lambda: {
                "GENSERVER_DATA": str(old.data),
                "GENSERVER_DATABASE_URL": moved,
            }
        },
    )
    assert query(restored, "SELECT login FROM person") == [(student.login,)]
