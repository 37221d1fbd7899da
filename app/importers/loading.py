"""Reads files to their end, then stores what they hold a batch at a time, and keeps count.

What hides something is stored before what might show it. So an import that is cut off shows nothing that the whole of
it would hide.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from time import time
from typing import Literal

from app.importers import sites, syncing
from app.importers.options import Options
from app.importers.reading import read
from app.importers.records import Events, Folder, Item, Note, Place, Problem, Record, Unpublished
from app.importers.sites.plain import Plain
from app.importers.sources import Source
from app.importers.staging import Staging, staging
from app.schemas import MAX_BATCH_ITEMS
from app.store import Store
from app.store.items import Arrival, Revision
from app.store.refusals import Refusal
from core.changes import Block, Deletion, Merge

Action = Literal["add", "change", "show", "hide"]
Announce = Callable[[Action, str, str], None]
"""Hears of each item that an import acts on: the action, the id, and a remark or ""."""

_READ = 0.5  # the progress when reading ends
_LARGE = 25  # how many times a request's batch a large transaction holds


@dataclass
class Count:
    read: int = 0
    changed: int = 0


@dataclass
class Summary:
    items: Count = field(default_factory=Count)
    events: Count = field(default_factory=Count)
    rules: Count = field(default_factory=Count)
    """Merges, blocks, deletions and refusals."""
    hidden: int = 0
    withdrawn: int = 0
    """Stored posts that were hidden because their source no longer has them."""
    problems: int = 0
    notes: Counter[str] = field(default_factory=Counter)

    @property
    def read(self) -> int:
        return self.items.read + self.events.read + self.rules.read

    @property
    def changed(self) -> int:
        return self.items.changed + self.events.changed + self.rules.changed + self.withdrawn


def load(
    store: Store,
    sources: Sequence[Source],
    options: Options,
    complain: Callable[[str], None],
    progress: Callable[[float], None],
    announce: Announce = lambda *_: None,
    dry_run: bool = False,
) -> Summary:
    """Store every good record, and `complain` of each bad one. Progress runs from 0 to 1."""
    summary, done, total = Summary(), 0, sum(source.size for source in sources) or 1
    with staging() as staged:
        reader = _Reader(staged, summary, complain)
        for source in sources:
            for record in read(source, options):
                reader.take(source, record)
                progress(_READ * (done + source.position) / total)
            done += source.size
        done = 0
        for stored in _Storer(store, staged, summary, announce, dry_run).batches():
            done += stored
            progress(_READ + (1 - _READ) * done / summary.read)
    return summary


def locate(source: Source, place: Place) -> str:
    if place is None:
        return str(source.path)
    return f"{source.path}:{place}" if isinstance(place, int) else f"{source.path}, {place}"


class _Reader:
    def __init__(self, staged: Staging, summary: Summary, complain: Callable[[str], None]) -> None:
        self._staged = staged
        self._summary = summary
        self._complain = complain
        self._with_records: set[Path | None] = set()

    def take(self, source: Source, record: Record) -> None:
        staged, summary = self._staged, self._summary
        if isinstance(record, Item | Events | Deletion | Merge | Block | Refusal):
            self._with_records.add(source.folder)
        match record:
            case Item():
                self._take_item(source, record)
            case Events(events):
                staged.add_events(events)
                summary.events.read += len(events)
            case Deletion(key):
                staged.add_deletion(key)
                summary.rules.read += 1
            case Merge() | Block():
                staged.rules.append(record)
                summary.rules.read += 1
            case Refusal():
                staged.refusals.append(record)
                summary.rules.read += 1
            case Unpublished(id):
                is_table = isinstance(source.site, Plain) and source.suffix not in sites.SUFFIXES
                staged.add_unpublished(id, None if is_table else source.origin)
            case Folder(origin) if staged.count_in(origin):
                staged.folders.append(origin)
            case Folder() if source.folder not in self._with_records:
                self.take(source, Problem("the folder holds no posts, so none was taken to be gone"))
            case Note(text, times):
                summary.notes[text] += times
            case Problem(cause, place):
                staged.unreadable.add(source.origin.file)
                summary.problems += 1
                self._complain(f"{locate(source, place)}: {cause}")

    def _take_item(self, source: Source, record: Item) -> None:
        """The first item under an id wins. If the last did, each import would store both in turn."""
        match self._staged.add_item(record, locate(source, record.place)):
            case None:
                self._summary.items.read += 1
                self._summary.hidden += bool(record.item.hidden)
            case True, _:
                self.take(source, Note("exact repeats of an item, stored once"))
            case False, earlier:
                cause = f"the id {record.item.id!r} already belongs to another item, at {earlier}"
                self.take(source, Problem(cause, record.place))


@dataclass
class _Storer:
    """In a dry run it compares items with those that are stored, and does nothing else."""

    store: Store
    staged: Staging
    summary: Summary
    announce: Announce
    dry_run: bool

    def batches(self) -> Iterator[int]:
        """Stores it all, and gives the size of each batch as it goes."""
        self._withdraw()
        if not self.dry_run:
            self._store_rules()
        for arrivals in self.staged.items(self._scale):
            for arrival, revision in zip(arrivals, self._revise(arrivals), strict=True):
                self._report(arrival, revision)
            yield len(arrivals)
        if self.staged.refusals and not self.dry_run:
            self.summary.rules.changed += self.store.refusals.add(self.staged.refusals)
        for events in () if self.dry_run else self.staged.events(self._scale):
            # An exported post has its final tags, which an older `untag` must not strip.
            settled = set(filter(self.staged.is_restored, {event.item for event in events if event.kind == "untag"}))
            self.summary.events.changed += self.store.add_events(events, settled)
            yield len(events)

    def _scale(self) -> int:
        return _LARGE if self.store.database.wants_large_transactions() else 1

    def _withdraw(self) -> None:
        with self.store.view() as view:
            moves, withdrawn = syncing.plan(view, self.staged)
        for old, new in moves.items():
            self.summary.notes[f"taken for the source that was {old.site if old.root == new.root else old.root!r}"] = 1
        for id, reason in withdrawn.items():
            self.announce("hide", id, reason)
        self.summary.withdrawn = len(withdrawn)
        if not self.dry_run:
            for old, new in moves.items():
                self.store.move_source(old, new)
            ids = list(withdrawn)
            for start in range(0, len(ids), MAX_BATCH_ITEMS):
                self.store.withdraw(ids[start : start + MAX_BATCH_ITEMS])

    def _store_rules(self) -> None:
        """Order matters, so a rule is skipped only while the site's own history has all those so far, in order."""
        unmatched = iter(self.store.rules())
        for rule in self.staged.rules:
            if rule not in unmatched:
                self.store.add_rule(rule)
                self.summary.rules.changed += 1
        self.summary.rules.changed += sum(map(self.store.tombstone, self.staged.deletions()))

    @cached_property
    def _shares_merges(self) -> bool:
        """A tag history counts its site's merges, so it holds only where those are the first."""
        with self.store.view() as view:
            stored = [each.merge for each in view.merges()]
        given = [rule for rule in self.staged.rules if isinstance(rule, Merge)]
        return stored[: len(given)] == given

    def _revise(self, arrivals: Sequence[Arrival]) -> list[Revision]:
        if not self._shares_merges:
            arrivals = [arrival._replace(tag_history=None) for arrival in arrivals]
        if not self.dry_run:
            return self.store.import_items(arrivals)
        with self.store.view() as view:
            return view.revisions(arrivals, time())

    def _report(self, arrival: Arrival, revision: Revision) -> None:
        old, new = revision
        if new.post.hidden and arrival.item.hidden is False:
            self.summary.notes["kept hidden, since no import is known to have hidden it; the API can show it"] += 1
        elif new.held and not new.post.hidden:
            self.summary.notes["dated ahead, and held until then"] += 1
        if not revision.changed:
            return
        self.summary.items.changed += 1
        state = "hidden" if new.post.hidden else "held until its date" if new.held else ""
        if old is None:
            self.announce("add", new.post.id, state)
        elif old.public == new.public:
            self.announce("change", new.post.id, state)
        else:
            self.announce("show" if new.public else "hide", new.post.id, state if new.held else "")
