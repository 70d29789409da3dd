"""The client's wheel, which the server hands out, and how students install it."""

from pathlib import Path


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
