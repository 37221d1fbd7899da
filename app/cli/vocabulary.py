"""`tagloom tags`."""

from collections.abc import Sequence
from itertools import chain

import typer
from pydantic import ValidationError

from app.api.requests import Merging
from app.cli import site
from app.cli.terminal import counted, fail, say, show_json, show_table
from app.importers.records import cause_of
from app.store.rules import BlockedTagError
from app.training import current_engine
from app.vocabulary import reports
from core.queries import MergePreview, UnknownError
from core.vocabulary import merge_of


def propose(as_json: bool) -> None:
    with site.opened() as store:
        tags = list(chain.from_iterable(current_engine(store).every_tag()))
    report = reports.of_duplicates(tags)
    if as_json:
        return show_json(report)
    duplicates, once = report["duplicates"], report["used_once"]
    say(f"{counted(len(tags), 'tag')}, with {counted(len(duplicates), 'likely duplicate')}.")
    if duplicates:
        say()
        show_table(["tag", "posts", "into", "posts", "differs by"], ([*map(str, one.values())] for one in duplicates))
        say()
        say("To merge one: tagloom tags merge TAG --into TAG")
    if once:
        say()
        say(f"Used once ({len(once):,}): {', '.join(once)}")
    return None


def merge(tags: Sequence[str], into: str, blocked: bool | None, dry_run: bool, as_json: bool) -> None:
    try:
        asked = Merging(tags=list(tags), into=into)
    except ValidationError as error:
        raise typer.BadParameter(cause_of(error)) from None
    rule = merge_of(asked.tags, asked.into, blocked)
    with site.opened() as store:
        preview = current_engine(store).preview(rule)
        try:
            id = None if dry_run else store.merge_tags(rule.tags, rule.into, blocked, preview.posts)
        except BlockedTagError as error:
            fail(f"{error} Add --blocked to have the merged tag blocked, or --allowed to have it allowed.")
    if as_json:
        show_json(({"id": id} if id else {}) | reports.of_preview(rule, preview))
    else:
        _describe(preview)
        say(f"To take it back: tagloom tags undo {id}" if id else "Nothing was stored.")


def list_merges(as_json: bool) -> None:
    with site.opened() as store, store.view() as view:
        merges = [reports.of_merge(stored) for stored in reversed(view.merges())]
    if as_json:
        show_json({"merges": merges})
    elif merges:
        rows = (
            (str(one["id"]), ", ".join(one["tags"]), one["into"], _known(one["posts"]), one["created_at"][:10])
            for one in merges
        )
        show_table(["id", "tags", "into", "posts", "made"], rows)
    else:
        say("No tags are merged.")


def undo(id: int, as_json: bool) -> None:
    with site.opened() as store:
        try:
            undone = store.undo_merge(id)
        except UnknownError as error:
            fail(f"{error} `tagloom tags merges` lists those that stand.")
    if as_json:
        show_json(reports.of_undo(undone))
    else:
        say(f"Undid the merge of {', '.join(undone.stored.merge.tags)} into {undone.stored.merge.into}.")
        _describe_blocks(undone.hides, undone.unblocks)


def _describe(preview: MergePreview) -> None:
    posts, sources, target, result, hides, unblocks = preview
    merged = ", ".join(f"{one.tag} ({f'{one.count:,}' if one.known else 'unknown'})" for one in sources)
    say(f"{merged} into {result.tag} ({f'{target.count:,}' if target.known else 'a new tag'}).")
    say(f"It touches {counted(posts, 'post')}, and leaves {result.tag} on {result.count:,}.")
    _describe_blocks(hides, unblocks)


def _describe_blocks(hides: Sequence[str], unblocks: Sequence[str]) -> None:
    if hides:
        say(f"It hides {', '.join(hides)}.")
    if unblocks:
        say(f"It lifts the block on {', '.join(unblocks)}.")


def _known(number: int | None) -> str:
    return "" if number is None else f"{number:,}"
