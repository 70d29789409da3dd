"""What an earlier version stored about roles and links is worked out from its log."""

import json

import sqlalchemy as sa

from genserver.db.migrate import migrate

BY_HAND, FROM_THE_LMS = {"role": [None, "ta"], "is_active": [None, True]}, {"role": [None, "ta"]}
DEMOTED, PROMOTED = {"role": ["instructor", "ta"]}, {"role": ["ta", "instructor"]}
HISTORIES = {
    "added": [(None, BY_HAND), ("boss", {"name": ["a", "b"]})],
    "synchronized": [("boss", FROM_THE_LMS)],
    "demoted": [("demoted", FROM_THE_LMS), ("boss", DEMOTED)],
    "undone": [("boss", DEMOTED), ("undone", PROMOTED)],
}


def test_roles_set_by_hand_and_a_tas_links_are_found(tmp_path):
    engine = sa.create_engine(f"sqlite:///{tmp_path / 'old.sqlite3'}", poolclass=sa.NullPool)
    with engine.begin() as connection:
        run = connection.exec_driver_sql
        migrate(connection, "0001")

        def add(table, **values):
            marks = ", ".join("?" * len(values))
            run(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", (*values.values(),))

        def log(id, actor, action, at="2026-01-01", changes=None):
            told = {"actor": actor, "action": action, "changes": json.dumps(changes or {})}
            add("audit_entry", person_id=id, at=at, reason="", **told)

        blank = {"name": "", "email": "", "section": "", "is_active": True}
        for id, (login, history) in enumerate(HISTORIES.items(), 1):
            add("person", id=id, login=login, role="ta", **blank)
            for actor, changes in history:
                log(id, actor, "staff", changes=changes)
        add(
            "identity",
            issuer="a",
            subject="1",
            person_id=2,
            role="student",
            name="",
            email="",
            number="",
        )
        add("person", id=9, login="student", role="student", **blank)
        for day, actor in enumerate(("boss", "added", None), 1):
            log(9, actor, "link", f"2026-01-0{day} 00:00")
            add(
                "token", digest=day, purpose="link", person_id=9, created_at=f"2026-01-0{day} 00:01"
            )
        migrate(connection)
        by_hand = run("SELECT login FROM person WHERE role_by_hand ORDER BY id").scalars().all()
        assert by_hand == ["added", "demoted"]
        assert run("SELECT by_ta FROM token ORDER BY digest").scalars().all() == [0, 1, 0]
        assert run("SELECT role FROM identity").scalar() == "ta"
