"""A real Tagloom that serves the sample site, trained."""

from contextlib import contextmanager

from app import demo
from app.cli.transfer import import_into
from app.importers.options import Options
from app.store import Store
from tests.servers import Tagloom, usual_settings


@contextmanager
def sample_site(folder):
    settings = demo.settings_beside(usual_settings(data_dir=folder))
    with Store.open(settings) as store:
        import_into(store, demo.FILES, Options(), train=True)
    with Tagloom(settings, folder / "log") as server:
        server.start()
        yield server
