"""`tagloom serve`."""

from app import server
from app.cli import site
from app.cli.terminal import say
from app.settings import Settings
from app.store import Store


def serve(host: str, port: int, workers: int, demo: bool) -> None:
    with site.configured() as settings:
        server.serve(_prepare_demo(settings) if demo else settings, host, port, workers)


def _prepare_demo(real: Settings) -> Settings:
    """Load and train the sample site at its first start. Later starts keep what a visitor has done to it."""
    from app import demo
    from app.cli.transfer import import_into
    from app.importers.options import Options

    settings = demo.settings_beside(real)
    say(f"The sample site is made up, its people and posts included. It lives in {settings.data_dir}.")
    with Store.open(settings) as store:
        if not store.models.all():
            say("Loading and training it. That takes seconds, or a few minutes if the engine is not yet compiled.")
            import_into(store, demo.FILES, Options(), train=True)
    return settings
