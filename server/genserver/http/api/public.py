"""The routes that need no token: the health check, and the client's wheel."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse

from genserver.http.context import ServerDep
from genserver.ops.client_download import client_url, client_wheel
from genserver.ops.health import health_of

router = APIRouter()


@router.get("/healthz", summary="200 while submissions can be graded")
async def health(server: ServerDep) -> Response:
    status = health_of(server)
    return JSONResponse({"status": status, "sandbox": server.mode}, 200 if status == "ok" else 503)


@router.get("/client", status_code=307, summary="Redirects to the client's wheel")
async def find_client() -> Response:
    return RedirectResponse(client_url(""))


@router.api_route("/client/{name}", methods=["GET", "HEAD"], include_in_schema=False)
async def download_client(name: str) -> Response:
    if name != client_wheel().name:
        raise HTTPException(404)
    return FileResponse(client_wheel(), media_type="application/octet-stream")
