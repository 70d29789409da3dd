"""The metrics that are read afresh for each scrape."""

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from genserver.db.data_folder import free_bytes
from genserver.features.context import Server
from genserver.features.submissions.summaries import count_by_status, longest_wait
from genserver.ops.backup_schedule import last_backup_time
from genserver.ops.health import health_of
from genserver.ops.problems import problems


def read_gauges(server: Server) -> bytes:
    registry, data = CollectorRegistry(), server.settings.data
    for name, meaning, value in (
        ("healthy", "1 while /healthz answers 200.", health_of(server) == "ok"),
        ("problems", "Problems shown to staff.", len(problems(server))),
        ("longest_wait_seconds", "Age of the oldest queued work.", longest_wait(server.database)),
        ("disk_free_bytes", "Room left for the data folder.", free_bytes(data)),
        ("database_bytes", "The database with its journal.", server.database.size()),
        (
            "last_backup_timestamp_seconds",
            "When the newest scheduled backup was made; 0 if there is none.",
            last_backup_time(server.settings),
        ),
    ):
        Gauge(f"genserver_{name}", meaning, registry=registry).set(value)
    stored = Gauge("genserver_submissions", "Stored submissions.", ["status"], registry=registry)
    counts = count_by_status(server.database)
    for status in ("queued", "graded", "invalid", "error"):
        stored.labels(status).set(counts.get(status, 0))
    return generate_latest(registry)
