"""How the database's work grows, counted in the steps of SQLite's virtual machine."""

from itertools import count

from app.schemas import EventIn, ItemIn
from app.store import Store
from app.store.items import Arrival


def test_importing_posts_again_does_not_read_their_authors_other_events(make_settings):
    arrivals = [Arrival(ItemIn(id=f"p{n}", author="ada", created_at=1e9)) for n in range(100)]

    def steps(store):
        counter = count()
        with store.view() as view:
            driver = view.connection.connection.driver_connection
            driver.set_progress_handler(lambda: next(counter) < 0, 100)
            assert len(view.revisions(arrivals, 2e9)) == 100
            driver.set_progress_handler(None, 0)
        return next(counter)

    with Store.open(make_settings()) as store:
        store.import_items(arrivals)
        before = steps(store)
        store.add_events([EventIn(user="ada", kind="view", item="elsewhere", at=1e9 + n) for n in range(1000)])
        assert 0 < steps(store) < 2 * before
