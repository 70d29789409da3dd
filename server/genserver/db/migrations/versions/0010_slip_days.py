"""Add slip days."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("course_details", "standing"):
        op.add_column(
            table, sa.Column("slip_days", sa.Integer(), nullable=False, server_default="0")
        )
