"""Record where tokens, links and roles came from, and keep the letters that wait to be mailed."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# The log's entry was written just before its link.
_LINKS_BY_TAS = """
    UPDATE token SET by_ta = true WHERE purpose = 'link' AND (
        SELECT actor FROM audit_entry
        WHERE action = 'link' AND person_id = token.person_id AND at <= token.created_at
        ORDER BY id DESC LIMIT 1
    ) IN (SELECT login FROM person WHERE role = 'ta')
"""
# Moodle lists a non-editing teacher as a learner. If they really are one, their launch will say so.
_STAFF_LISTED_AS_STUDENTS = """
    UPDATE identity SET role = 'ta'
    WHERE role = 'student' AND person_id IN (SELECT id FROM person WHERE role != 'student')
"""
_ROLES_IN_COURSES = """
    UPDATE lms_member SET role = (SELECT role FROM identity WHERE id = lms_member.identity_id)
"""
_CHANGES_OF_STAFF = sa.text("""
    SELECT person.id, login, actor, changes FROM audit_entry JOIN person ON person.id = person_id
    WHERE action = 'staff' ORDER BY audit_entry.id
""").columns(changes=sa.JSON)
_SET_BY_HAND = sa.text("UPDATE person SET role_by_hand = true WHERE id = :id")


def upgrade() -> None:
    op.add_column("token", sa.Column("made_with", sa.String()))
    op.create_index("ix_token_expires_at", "token", ["expires_at"])
    for table, name in (("token", "by_ta"), ("delivery", "is_excused_there")):
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    for table, name in (("lms_course", "product"), ("lms_member", "role")):
        op.add_column(table, sa.Column(name, sa.String(), nullable=False, server_default=""))
    owner = sa.ForeignKey("person.id", ondelete="CASCADE")
    op.create_table(
        "letter",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("person_id", sa.Integer(), owner, nullable=False, index=True),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("by_ta", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(), nullable=False, index=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("tried_at", sa.DateTime(timezone=True), index=True),
        sa.Column("refusals", sa.Integer(), nullable=False),
        sa.Column("fault", sa.JSON()),
        sqlite_autoincrement=True,
    )
    for statement in (_LINKS_BY_TAS, _STAFF_LISTED_AS_STUDENTS, _ROLES_IN_COURSES):
        op.execute(statement)
    _find_roles_set_by_hand()


def _find_roles_set_by_hand() -> None:
    """By the last change of role in the log."""
    connection, is_by_hand = op.get_bind(), {}
    for id, login, actor, changes in connection.execute(_CHANGES_OF_STAFF).all():
        if "role" in changes:
            # An LMS adds people without `is_active`, and a launch is logged as their own act.
            is_new = changes["role"][0] is None
            is_by_hand[id] = "is_active" in changes if is_new else actor != login
    for id in filter(is_by_hand.get, is_by_hand):
        connection.execute(_SET_BY_HAND, {"id": id})
