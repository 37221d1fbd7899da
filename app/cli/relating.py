"""`tagloom related`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import typer

from app.cli import site
from app.cli.terminal import counted, fail, progress_bar, show_json, tell
from app.files import replacing
from app.filters import Filters, parse_filters
from app.store import Store
from app.training import current_engine
from app.validation import InvalidError
from core.engine import Engine
from core.queries import ItemFilter, RelatedQuery, UnknownError

_DECIMALS = 2
"""Of a score. Further digits would differ between processors, and change in every line at every new post."""


def write_related(output: Path | None, n: int, by_path: bool, options: Mapping[str, Any]) -> None:
    """The `options` are filters, under the API's names."""
    try:
        filters = parse_filters(urlencode({name: given for name, given in options.items() if given is not None}, True))
    except InvalidError as error:
        raise typer.BadParameter(str(error)) from None
    with site.opened() as store:
        with progress_bar("Relating") as progress:
            lists = related_lists(store, n, by_path, filters, progress)
        if output is None:
            show_json(lists)
            return
        output.parent.mkdir(parents=True, exist_ok=True)
        with replacing(output) as file:
            show_json(lists, file)
    tell(f"Wrote the lists of {counted(len(lists), 'post')} to {output}.")


def related_lists(
    store: Store, n: int, by_path: bool, filters: Filters, progress: Callable[[float], None]
) -> dict[str, list[dict[str, Any]]]:
    """For each visible post, in the order of their ids."""
    engine = current_engine(store)
    with store.view() as view:
        paths = {item.post.id: item.origin and item.origin.path for item in view.posts() if item.public}
    query, lists = RelatedQuery(n=n, filter=filters.conditions(), min_score=filters.min_score), {}
    _check(engine, query.filter)
    for done, own in enumerate(sorted(paths)):
        with suppress(UnknownError):  # it was published after the engine was loaded
            lists[(by_path and paths[own]) or own] = [
                {"id": id, "path": paths.get(id), "title": title, "url": url, "score": round(score, _DECIMALS)}
                for id, title, url, score, _ in engine.related(query._replace(item=own))
            ]
        progress(done / len(paths))
    return lists


def _check(engine: Engine, conditions: ItemFilter) -> None:
    """A mistyped filter would otherwise replace good lists with empty or unfiltered ones."""
    if name := engine.unknown_attribute(conditions):
        fail(f"no item has the attribute {name!r}, so nothing was written.")
    if engine.count(ItemFilter()) and not engine.count(conditions):
        fail("no visible post passes the filters, so nothing was written.")
