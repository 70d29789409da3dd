"""Add appeals and final grades."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column(
        "course_details", sa.Column("appeal_days", sa.Integer(), nullable=False, server_default="7")
    )
    op.create_table(
        "appeal",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "person_id", sa.Integer(), sa.ForeignKey("person.id"), nullable=False, index=True
        ),
        sa.Column(
            "submission_id",
            sa.Integer(),
            sa.ForeignKey("submission.id"),
            nullable=False,
            index=True,
        ),
        sa.Column("question", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("state", sa.String(), nullable=False, index=True),
        sa.Column("answer", sa.String(), nullable=False),
        sa.Column("marker", sa.String()),
        sa.Column("answered_at", sa.DateTime(timezone=True)),
        sa.Column("points_before", sa.Integer()),
        sa.Column("points_after", sa.Integer()),
        sa.Column("read_at", sa.DateTime(timezone=True)),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("letter", table_kwargs={"sqlite_autoincrement": True}) as letter:
        letter.add_column(sa.Column("appeal_id", sa.Integer()))
        letter.create_foreign_key(
            "fk_letter_appeal_id", "appeal", ["appeal_id"], ["id"], ondelete="CASCADE"
        )
        letter.create_index("ix_letter_appeal_id", ["appeal_id"])
    op.create_table(
        "letter_scheme",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("steps", sa.JSON(), nullable=False),
        sa.Column("is_per_letter", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "hand_letter",
        sa.Column("person_id", sa.Integer(), sa.ForeignKey("person.id"), primary_key=True),
        sa.Column("letter", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
    )
    op.create_table(
        "finalization",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("finalized_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_released", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "final_grade",
        sa.Column("person_id", sa.Integer(), sa.ForeignKey("person.id"), primary_key=True),
        sa.Column("percent", sa.Integer()),
        sa.Column("letter", sa.String()),
    )
