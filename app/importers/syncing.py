"""Works out which stored posts an import hides, because their source no longer shows them."""

import os
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from app.importers.staging import Staging, likeness
from app.schemas import Origin
from app.store.view import View


class Plan(NamedTuple):
    moves: dict[Origin, Origin]
    """The roots of stored sources, each with the root that it has now."""
    withdrawn: dict[str, str]
    """The ids to hide, each with the reason."""


def plan(view: View, staged: Staging) -> Plan:
    sources = view.sources() if staged.folders else []
    moves = {
        source: folder.top
        for folder in staged.folders
        for source in sources
        if _has_moved(view, staged, source, folder)
    }
    withdrawn = {
        **dict.fromkeys(_gone_without_source(view, staged), "its file is gone"),
        **dict.fromkeys(_gone(view, staged, moves), "its file is gone, or is no longer this post"),
        **dict.fromkeys(_unpublished(view, staged, moves), "its source does not show it"),
    }
    return Plan(moves, withdrawn)


def _has_moved(view: View, staged: Staging, source: Origin, folder: Origin) -> bool:
    """Whether a folder belongs to a stored source that had another root or name: whether they hold the same posts."""
    same_root, other_name = source.root == folder.root, source.site and folder.site and source.site != folder.site
    if source == folder.top or (other_name and not same_root):
        return False
    stored = shared = 0
    for item in view.posts(source):
        assert item.origin is not None
        if folder.holds(item.origin._replace(root=folder.root)):
            files = staged.files_like(likeness(item.post.title, item.post.body, item.post.at))
            paths = [file.path for file in files if folder.holds(file)]
            # A path that has only lost its start shows that a subfolder was named.
            found = any(not item.origin.path.endswith(f"/{path}") for path in paths)
            shared += found
            stored += found or not item.post.hidden
    fewer, more = sorted([stored, staged.count_in(folder)])
    if same_root or not os.path.exists(source.root):
        return 2 * shared >= fewer > 0
    return 2 * shared > fewer and 2 * shared >= more  # a second checkout, and not a copy of a few posts


def _gone(view: View, staged: Staging, moves: dict[Origin, Origin]) -> Iterator[str]:
    if not staged.has_files:
        return
    for id, stored in view.shown_files():
        origin = _moved(stored, moves)
        if staged.has(id) or origin.file in staged.unreadable:
            continue
        folders = [folder for folder in staged.folders if folder.site == origin.site and folder.holds(origin)]
        # A source that lies inside the folder may be in a part that was not read.
        is_own = any(folder.root == origin.root for folder in folders)
        if is_own or staged.has_file(origin) or (folders and not os.path.exists(origin.file)):
            yield id


def _unpublished(view: View, staged: Staging, moves: dict[Origin, Origin]) -> Iterator[str]:
    for records in staged.unpublished():
        stored = view.items_among(id for id, _ in records)
        for id, origin in records:
            if (item := stored.get(id)) and item.posted and not item.post.hidden:
                same_file = (item.origin and _moved(item.origin, moves).file) == (origin and origin.file)
                if item.written_by is None or (item.written_by == "import" and same_file):
                    yield id


def _moved(origin: Origin, moves: dict[Origin, Origin]) -> Origin:
    return moves.get(origin.top, origin)._replace(path=origin.path)


def _gone_without_source(view: View, staged: Staging) -> Iterator[str]:
    """Of the posts from before sources were recorded, those that are plainly a folder's though it no longer has them.

    One was stored between two of the folder's posts in one transaction, or is the old copy of a renamed post. Files
    were given no URL in those days.
    """
    if not staged.folders:
        return
    for _, transaction in groupby(view.earliest_posts(), itemgetter(0)):
        root, between = None, list[str]()
        for _, item in transaction:
            post = item.post
            if origin := staged.origin_of(post.id):
                if origin.root == root:
                    yield from between
                root, between = origin.root if any(each.holds(origin) for each in staged.folders) else None, []
            elif not (item.origin or post.hidden or staged.has(post.id) or staged.unreadable):
                if post.url is None and staged.files_like(likeness(post.title, post.body, post.at)):
                    yield post.id
                between.append(post.id)
