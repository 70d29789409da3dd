"""`/metrics`, for a Prometheus that holds the operator's token. To anyone else it is not there."""

import secrets

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from genserver.http.api.auth import Secret
from genserver.http.context import ServerDep
from genserver.ops.gauges import read_gauges

router = APIRouter()


@router.get("/metrics", include_in_schema=False)
def get_metrics(server: ServerDep, secret: Secret) -> Response:
    token = server.settings.metrics_token
    if not (token and secrets.compare_digest(secret.encode(), token.get_secret_value().encode())):
        raise HTTPException(404)
    return Response(generate_latest() + read_gauges(server), media_type=CONTENT_TYPE_LATEST)
