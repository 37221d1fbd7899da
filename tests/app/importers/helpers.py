from pathlib import Path
from typing import NamedTuple

from app.importers import sources
from app.importers.loading import load, locate
from app.importers.options import Options
from app.importers.reading import read
from app.importers.records import Events, Folder, Item, Note, Problem, Unpublished

FILES = Path(__file__).with_name("files")
MAY_17 = 1_715_938_200.0  # 2024-05-17T09:30:00Z


class Found(NamedTuple):
    items: list
    events: list
    notes: list
    problems: list
    origins: list
    unpublished: list
    folders: list

    @property
    def item(self):
        assert self.problems == []
        [item] = self.items
        return item


def found_in(*paths, **options):
    """What the readers make of some files, with each problem as `name:line: cause`."""
    found = Found(*([] for _ in Found._fields))
    for source in sources.find(paths):
        for record in read(source, Options(**options)):
            match record:
                case Item(item, _, origin):
                    found.items.append(item)
                    found.origins.append(origin)
                case Unpublished(id):
                    found.unpublished.append(id)
                case Folder(origin):
                    found.folders.append(origin)
                case Events(events):
                    found.events.extend(events)
                case Note(text):
                    found.notes.append(text)
                case Problem(cause, place):
                    found.problems.append(f"{Path(locate(source, place)).name}: {cause}")
    return found


def import_into(store, *paths, **options):
    """The summary, and the complaints."""
    complaints = []
    return load(store, sources.find(paths), Options(**options), complaints.append, lambda _: None), complaints
