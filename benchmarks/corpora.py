"""Public data sets, read from files that are plain or xz."""

import csv
import json
import lzma
from pathlib import Path
from typing import IO, Any
from zlib import crc32

from core.changes import Event
from core.text.tags import fold

Json = dict[str, Any]

_EARLIEST = 900_000_000  # 1998: Last.fm has a few taggings that are dated long before it existed


def name_of(path: Path) -> str:
    """The file's, or for MovieLens's `tags.csv` its folder's."""
    return path.resolve().parent.name if path.name == "tags.csv" else path.name.partition(".")[0]


def read_posts(path: Path) -> list[Json]:
    """JSON Lines of items as the API takes them, oldest first."""
    with _opened(path) as lines:
        return [json.loads(line) for line in lines]


def split_posts(path: Path) -> tuple[list[Json], list[Json]]:
    """The oldest 80%, and the rest."""
    posts = read_posts(path)
    cut = int(0.8 * len(posts))
    return posts[:cut], posts[cut:]


def read_rows(path: Path) -> list[list[str]]:
    """A CSV file without its header."""
    with _opened(path) as lines:
        return list(csv.reader(lines))[1:]


def read_taggings(path: Path) -> list[Event]:
    """From rows of user, item, tag and Unix time: one event for each user and item, oldest first.

    A hash settles ties, since such files list them by id, which a model of sequences would learn.
    """
    pairs: dict[tuple[str, str], dict[str, int]] = {}
    for user, item, tag, at in read_rows(path):
        if fold(tag) and int(at) > _EARLIEST:
            pairs.setdefault((user, item), {})[fold(tag)] = int(at)
    events = (Event(user, "tag", item, list(tags), min(tags.values())) for (user, item), tags in pairs.items())
    return sorted(events, key=lambda event: (event.at, crc32(f"{event.user} {event.item}".encode())))


def read_sequences(path: Path) -> dict[str, list[str]]:
    """From lines of a user and their items in order. Hashes order the users and rename the items, whose numbers
    would give the order away."""
    with _opened(path) as lines:
        rows = sorted(map(str.split, lines), key=lambda row: crc32(row[0].encode()))
    return {user: [f"{crc32(item.encode()):x}" for item in items] for user, *items in rows}


def _opened(path: Path) -> IO[str]:
    if path.suffix == ".xz":
        return lzma.open(path, "rt", encoding="utf-8", newline="")
    return path.open(encoding="utf-8", newline="")
