"""What the web process counts as it goes. `gauges` reads the rest when Prometheus asks."""

from prometheus_client import Counter, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)

REQUESTS = Counter("genserver_requests", "Requests answered.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "genserver_request_seconds", "Time to answer, with any ?wait=.", ["route"], buckets=_SECONDS
)
GRADING_SECONDS = Histogram(
    "genserver_grading_seconds", "Time of one go at a submission.", ["lane"], buckets=_SECONDS
)
GRADING_FAULTS = Counter(
    "genserver_grading_faults", "Goes at a submission that failed by our fault.", ["assignment"]
)
