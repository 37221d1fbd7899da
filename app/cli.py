"""The `tagloom` command."""

import typer

cli = typer.Typer()


@cli.callback()
def tagloom() -> None:
    """Self-hosted tag suggestions and recommendations."""


@cli.command()
def serve(host: str = "127.0.0.1", port: int = 8000, workers: int = 1) -> None:
    """Serve the API and the console."""
    from app import server
    from app.settings import Settings

    server.serve(Settings(), host, port, workers)


def main() -> None:
    cli()
