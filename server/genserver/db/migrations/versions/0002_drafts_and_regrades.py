"""Add drafts, marks that count down and roles set by hand; let regrades stand side by side."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_LAST_REGRADE = "SELECT seq FROM sqlite_sequence WHERE name = 'regrade'"


def upgrade() -> None:
    for table, name in (("person", "role_by_hand"), ("mark", "from_full")):
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.create_table(
        "draft",
        sa.Column("instance_id", sa.Integer(), sa.ForeignKey("instance.id"), primary_key=True),
        sa.Column("field", sa.String(), primary_key=True),
        sa.Column("file_name", sa.String(), primary_key=True),
        sa.Column(
            "person_id", sa.Integer(), sa.ForeignKey("person.id"), nullable=False, index=True
        ),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    _allow_several_regrades()
    _move_proposed_keys()
    # Deadlines now last to the end of their minute, so some stored grades rise.
    op.execute(
        "INSERT INTO remembered (key, value) SELECT 'stale_standings', 'yes' "
        "WHERE EXISTS (SELECT 1 FROM standing)"
    )


def _allow_several_regrades() -> None:
    op.add_column("regrade", sa.Column("revision", sa.String(), nullable=False, server_default=""))
    connection = op.get_bind()
    if connection.dialect.name != "sqlite":
        op.drop_constraint("uq_regrade_assignment", "regrade")
        return
    # SQLite makes the table anew, and nothing may refer to it meanwhile.
    last = connection.scalar(sa.text(_LAST_REGRADE))
    op.execute(
        "CREATE TEMP TABLE held AS SELECT id, proposed_by FROM result WHERE proposed_by IS NOT NULL"
    )
    op.execute("UPDATE result SET proposed_by = NULL WHERE proposed_by IS NOT NULL")
    with op.batch_alter_table("regrade", table_kwargs={"sqlite_autoincrement": True}) as batch:
        batch.drop_constraint("uq_regrade_assignment")
    op.execute(
        "UPDATE result SET proposed_by = held.proposed_by FROM held WHERE held.id = result.id"
    )
    op.execute("DROP TABLE held")
    if last:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'regrade'")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('regrade', {int(last)})")


def _move_proposed_keys() -> None:
    op.create_table(
        "proposed_key",
        sa.Column("regrade_id", sa.Integer(), sa.ForeignKey("regrade.id"), primary_key=True),
        sa.Column("instance_id", sa.Integer(), sa.ForeignKey("instance.id"), primary_key=True),
        sa.Column("key", sa.JSON(), nullable=False),
    )
    op.execute(
        "INSERT INTO proposed_key (regrade_id, instance_id, key) "
        "SELECT regrade.id, instance.id, instance.proposed_key FROM instance "
        "JOIN regrade USING (assignment) WHERE instance.proposed_key IS NOT NULL"
    )
    op.drop_column("instance", "proposed_key")
