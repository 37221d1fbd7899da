"""`tagloom import` and `tagloom export`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import typer

from app.cli import site
from app.cli.terminal import counted, fail, progress_bar, say, tell
from app.export import export
from app.files import replacing
from app.importers import sources
from app.importers.columns import FIELDS
from app.importers.loading import Action, Summary, load
from app.importers.options import Options
from app.store import Store

_LISTED = 20


def parse_columns(choices: Sequence[str]) -> dict[str, str]:
    columns = {}
    for choice in choices:
        field, equals, name = choice.partition("=")
        if not equals or field not in FIELDS:
            raise typer.BadParameter(
                f"{choice!r} is not FIELD=NAME with one of the fields {', '.join(FIELDS)}", param_hint="--column"
            )
        columns[field] = name
    return columns


def import_files(paths: Sequence[Path], options: Options, train: bool, dry_run: bool = False) -> None:
    with site.opened_or_empty() if dry_run else site.opened(create=True) as store:
        import_into(store, paths, options, train and not dry_run, dry_run)


def import_into(store: Store, paths: Sequence[Path], options: Options, train: bool, dry_run: bool = False) -> None:
    flipped: Counter[Action] = Counter()

    def announce(action: Action, id: str, remark: str) -> None:
        """A dry run lists every item. An import lists the first few that come into view or leave it."""
        flipped[action] += action in ("show", "hide")
        if dry_run or 0 < flipped[action] <= _LISTED:
            say(f"{action:6}  {id}  ({remark})" if remark else f"{action:6}  {id}")

    with progress_bar("Importing") as progress:
        summary = load(store, sources.find(paths), options, tell, progress, announce, dry_run)
    _show(summary, flipped, dry_run)
    if train and (summary.changed or (summary.read and not store.models.all())):
        from app.cli.learning import retrain

        retrain(store.settings, force=True)  # the old model knows nothing of this data, so it is no yardstick
    if summary.problems:
        fail(f"{counted(summary.problems, 'problem')}, named above, kept data from being imported.")
    if not summary.read and not summary.withdrawn:
        fail("no items or events were found.")


def _show(summary: Summary, flipped: Counter[Action], dry_run: bool) -> None:
    for label, count in ("Items", summary.items), ("Events", summary.events), ("Rules and deletions", summary.rules):
        if count.read:
            hidden = f" ({summary.hidden:,} hidden)" if count is summary.items and summary.hidden else ""
            changed = f", {count.changed:,} new or changed" if count is summary.items or not dry_run else ""
            say(f"{label}: {count.read:,} read{hidden}{changed}")
    for note, times in summary.notes.items():
        say(f"  {times:,} × {note}" if times > 1 else f"  {note}")
    if flipped["show"]:
        say(f"Shown: {counted(flipped['show'], 'item')} that had been hidden")
    if flipped["hide"]:
        say(f"Hidden: {counted(flipped['hide'], 'item')}, gone from the source or no longer public there")
    if dry_run:
        say("This was a dry run: nothing was stored.")
    elif summary.read and not summary.changed:
        say("Nothing has changed.")


def export_site(output: Path | None) -> None:
    with site.opened() as store:
        if output is None:
            counts = export(store, sys.stdout.buffer)
        elif not output.parent.is_dir() or (output.exists() and not output.is_file()):
            fail(f"{output} is not a regular file in a folder that exists.")
        else:
            with replacing(output) as file:
                counts = export(store, file)
    tell(f"Exported {', '.join(counted(number, kind) for kind, number in sorted(counts.items())) or 'nothing'}.")
