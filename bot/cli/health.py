"""`greenroom health`: asks the process that is running here, and so imports little."""

from typing import Annotated

import typer

from engine.errors import PlayError

_PATIENCE_SECONDS = 5
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def health(
    live: Annotated[
        bool,
        typer.Option("--live", help="Ask only whether it is running, not whether it is ready."),
    ] = False,
) -> None:
    """Exit with 0 if the bot or worker on this machine is well, and with 1 if not."""
    from http.client import HTTPConnection, HTTPException

    from engine.config import load_config

    if not (address := load_config().monitor_address):
        raise PlayError("GREENROOM_MONITOR is off, so there is nothing to ask.")
    host, port = address
    # Unlike urllib, this takes no proxy from the environment.
    connection = HTTPConnection(_EVERY_ADDRESS.get(host, host), port, timeout=_PATIENCE_SECONDS)
    try:
        connection.request("GET", "/health/live" if live else "/health/ready")
        answer = connection.getresponse()
        body = answer.read(2000).decode(errors="replace")
    except (OSError, HTTPException) as error:
        raise PlayError(
            f"Nothing answers at {connection.host}:{port}: {error}.",
            remedy="Check that Greenroom is running, with this GREENROOM_MONITOR.",
        ) from error
    finally:
        connection.close()
    if not body.startswith('{"status"'):
        raise PlayError(
            f"Another program has {connection.host}:{port}.",
            remedy="Give Greenroom a free port in GREENROOM_MONITOR.",
        )
    typer.echo(body)
    raise typer.Exit(0 if answer.status == 200 else 1)
