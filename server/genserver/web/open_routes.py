"""The routes that need no token: the health check, and the client's wheel."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse

from genserver.operations.health import health_of
from genserver.web.context import TheServer

router = APIRouter()


def client_wheel() -> Path:
    """Put there when the package is built."""
    return next((Path(__file__).parents[1] / "downloads").glob("gencli-*.whl"))


def client_url(address: str) -> str:
    """With the file's name, which pip needs."""
    return f"{address}/client/{client_wheel().name}"


def install_commands(address: str) -> list[str]:
    """For a terminal. The students' pages give the same steps, one a line."""
    install = f"python -m pip install {client_url(address)} numpy matplotlib pytest"
    unix = ["python3 -m venv ~/gencli-env", ". ~/gencli-env/bin/activate", install]
    windows = [
        r'py -m venv "$HOME\gencli-env"',
        r'$env:Path = "$HOME\gencli-env\Scripts;$env:Path"',
        install,
    ]
    return [
        f"  macOS, Linux:  {' && '.join(unix)}",
        f"  Windows (PowerShell):  {'; '.join(windows)}",
    ]


@router.get("/healthz", summary="200 while submissions can be graded")
async def health(server: TheServer) -> Response:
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
