"""`tagloom suggest`."""

from collections.abc import Sequence
from pathlib import Path

from app.cli import site
from app.cli.terminal import counted, fail, say, show_json, show_table, tell
from app.importers import sources
from app.importers.formats import draft_reader
from app.importers.loading import locate
from app.importers.options import Options
from app.importers.reading import read
from app.importers.records import Item, Problem
from app.schemas import ItemIn
from app.training import current_engine
from core.queries import Suggestion, TagQuery


def suggest(paths: Sequence[Path], options: Options, query: TagQuery, as_json: bool) -> None:
    """A draft's own tags count as chosen already, as they would in an editor."""
    answers, problems = [], 0
    with site.opened() as store:
        drafts = sources.find(paths)
        engine = current_engine(store)
        for source in drafts:
            for record in read(source, options, draft_reader(source)):
                match record:
                    case Item(item, place):
                        asked = query._replace(title=item.title, body=item.body, tags=item.tags, language=item.language)
                        tags = engine.suggest(asked._replace(user=query.user or item.author))
                        answers.append((locate(source, place), item, tags))
                    case Problem(cause, place):
                        tell(f"{locate(source, place)}: {cause}")
                        problems += 1
    if as_json:
        show_json(
            [
                {"path": path, "title": item.title, "tags": [tag._asdict() for tag in tags]}
                for path, item, tags in answers
            ]
        )
    else:
        for answer in answers:
            _show(*answer)
    if problems:
        fail(f"{counted(problems, 'problem')}, named above, kept drafts from being read.")
    if not answers:
        fail("no drafts were found.")


def _show(path: str, item: ItemIn, suggestions: Sequence[Suggestion]) -> None:
    say(f"{path}: {item.title}" if item.title else path)
    if suggestions:
        rows = [
            (f"{tag} (new)" if new else tag, f"{score:.2f}", "; ".join(why)) for tag, score, new, why in suggestions
        ]
        show_table(["tag", "score", "why"], rows)
    else:
        say("  No suggestions.")
    say()
