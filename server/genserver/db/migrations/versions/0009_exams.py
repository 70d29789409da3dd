"""Add exams: their minutes and room code, sittings, and a student's time factor."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("policy", sa.Column("minutes", sa.Float()))
    op.add_column("policy", sa.Column("code", sa.String(), nullable=False, server_default=""))
    op.add_column(
        "accommodation",
        sa.Column("time_factor", sa.Integer(), nullable=False, server_default="1000"),
    )
    op.add_column(
        "submission",
        sa.Column("is_hand_in", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "sitting",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "person_id", sa.Integer(), sa.ForeignKey("person.id"), nullable=False, index=True
        ),
        sa.Column("assignment", sa.String(), nullable=False),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sa.Column("open_until", sa.DateTime(timezone=True)),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("instance_id", sa.Integer(), sa.ForeignKey("instance.id")),
        sa.Column("waited_seconds", sa.Float(), nullable=False),
        sa.Column("added_seconds", sa.Float(), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.Column("ended_by", sa.String()),
        sa.Column("is_open", sa.Boolean(), nullable=False, index=True),
        sa.Column("fault", sa.JSON()),
        sa.Column("devices", sa.JSON(), nullable=False),
        sa.Index("ix_sitting_assignment_person_id", "assignment", "person_id"),
        sqlite_autoincrement=True,
    )
