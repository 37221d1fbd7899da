"""`tagloom retag`."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from app import retagging
from app.cli import site
from app.cli.terminal import ask, counted, fail, say, show_json, tell
from app.editing import UnsafeError
from app.importers import sources
from app.importers.options import Options
from app.importers.sites.paths import readable
from app.retagging import Proposal, SitePost
from app.review import MIN_SCORE
from app.store import Store
from app.training import current_engine


class Wanted(NamedTuple):
    additions: bool
    min_score: float | None
    untagged: bool
    merges: bool


def retag(paths: Sequence[Path], options: Options, wanted: Wanted, write: bool, as_json: bool) -> None:
    with site.opened() as store:
        session = _Session(store)
        posts = retagging.read_posts(store, sources.find(paths), options, session.complain)
        if not posts:
            fail("no posts were found. Only a post that is a file of its own can be retagged.")
        proposals = _propose(store, posts, wanted)
        rows = {id(proposal): _row(proposal) for proposal in proposals}  # with the tags as they are before any edit
        is_asking = not (write or as_json) and sys.stdin.isatty() and sys.stdout.isatty()
        if is_asking:
            session.ask_about(proposals)
        elif write:
            session.accept_all(proposals)
    shown = [rows[id(proposal)] for proposal in (session.accepted if write else proposals)]
    if as_json:
        show_json(sorted(shown, key=lambda row: -row["score"]))
    elif shown and not is_asking:
        _show(shown)
    if not proposals:
        tell(f"Found nothing to change in {counted(len(posts), 'post')}.")
    elif write or is_asking:
        session.sum_up()
    if session.problems:
        fail(f"{counted(session.problems, 'file')}, named above, had to be left alone.")


def _propose(store: Store, posts: Sequence[SitePost], wanted: Wanted) -> list[Proposal]:
    engine = current_engine(store)
    posts = [post for post in posts if not (wanted.untagged and post.item.tags)]
    proposals = list(retagging.propose_respellings(store, engine, posts)) if wanted.merges else []
    if wanted.additions:
        min_score = MIN_SCORE if wanted.min_score is None else wanted.min_score
        proposals += retagging.propose_tags(store, engine, posts, min_score)
    return proposals


class _Session:
    def __init__(self, store: Store) -> None:
        self.accepted: list[Proposal] = []
        self.problems = 0
        self._store = store
        self._left_alone: set[SitePost] = set()

    def complain(self, problem: str) -> None:
        tell(problem)
        self.problems += 1

    def accept_all(self, proposals: Sequence[Proposal]) -> None:
        by_post = defaultdict(list)
        for proposal in proposals:
            by_post[proposal.post].append(proposal)
        for post, own in by_post.items():
            self._accept(post, own)

    def ask_about(self, proposals: Sequence[Proposal]) -> None:
        for number, proposal in enumerate(proposals, 1):
            post = proposal.post
            if post not in self._left_alone:
                with self._editing(post):
                    retagging.edited(post, [proposal])  # nobody should be asked about what cannot be written
            if post in self._left_alone:
                continue
            _describe(_row(proposal), f"{number:,} of {len(proposals):,}")
            never = ["never for this post"] if post.stored and not proposal.replaces else []
            match ask(["accept", "skip", *never, "quit"]):
                case "accept":
                    self._accept(post, [proposal])
                case "never for this post":
                    retagging.refuse(self._store, proposal)
                case "quit" | None:
                    break
            say()

    def sum_up(self) -> None:
        posts = {proposal.post for proposal in self.accepted}
        tell(f"Wrote {counted(len(self.accepted), 'tag')} to {counted(len(posts), 'file')}.")
        if unknown := sum(post.stored is None for post in posts):
            tell(f"The site has yet to learn of {counted(unknown, 'post')} among them. Run `tagloom import`.")

    def _accept(self, post: SitePost, proposals: Sequence[Proposal]) -> None:
        with self._editing(post):
            retagging.accept(self._store, post, proposals)
            self.accepted += proposals

    @contextmanager
    def _editing(self, post: SitePost) -> Iterator[None]:
        try:
            yield
        except (UnsafeError, OSError) as error:
            self._left_alone.add(post)
            self.complain(f"{post.file.source.path}: left alone: {getattr(error, 'strerror', None) or error}")


def _row(proposal: Proposal) -> dict[str, Any]:
    post = proposal.post
    about = {"path": readable(str(post.file.source.path)), "id": post.id, "title": post.item.title}
    return about | {"tags": post.item.tags, **proposal.suggestion._asdict(), "replaces": proposal.replaces}


def _change(row: dict[str, Any]) -> str:
    return f"{row['replaces']} → {row['tag']}" if row["replaces"] else row["tag"] + " (new)" * row["new"]


def _describe(row: dict[str, Any], place: str) -> None:
    say(f"{row['title']}  ({place})")
    say(f"  file  {row['path']}")
    say(f"  has   {', '.join(row['tags']) or 'no tags'}")
    say(f"  {'spell' if row['replaces'] else 'add':5} {_change(row)}  {row['score']:.2f}  {'; '.join(row['reasons'])}")


def _show(rows: Sequence[dict[str, Any]]) -> None:
    """Not as a table: thousands of rows would take longer to lay out than to find."""
    for row in rows:
        has, why = ", ".join(row["tags"]) or "no tags", "; ".join(row["reasons"])
        say(f"{row['score']:.2f}  {_change(row)}  {row['path']}  (has {has})  {why}".rstrip())
