"""The tags that stored posts lack, for the console's queue and for `tagloom retag`."""

from collections.abc import Sequence
from typing import NamedTuple

from app.store.items import Item
from core.changes import key
from core.engine import Engine
from core.queries import Suggestion, TagQuery, UnknownError
from core.text.tags import fold

MIN_SCORE = 0.3
"""Unless another is given."""

_PER_POST = 5

Rank = tuple[float, int]


class MissingTag(NamedTuple):
    item: Item
    suggestion: Suggestion

    @property
    def rank(self) -> Rank:
        """Sorts the surest first, and ties alike every time."""
        return -self.suggestion.score, key(f"{self.item.post.id}\0{self.suggestion.tag}")


def missing_tags(
    engine: Engine, item: Item, refused: Sequence[str], min_score: float, edited: bool = False
) -> list[MissingTag]:
    """The likeliest few that the post neither has nor has had refused. If `edited`, the engine lacks its text."""
    post, unwanted = item.post, set(map(fold, engine.spell(refused)))
    query = TagQuery(user=post.author, item=post.id, tags=post.tags, language=post.language, explain=True)
    if edited:
        query = query._replace(title=post.title, body=post.body)
    try:
        suggestions = engine.suggest(query._replace(n=_PER_POST + len(unwanted), min_score=min_score))
    except UnknownError:  # the engine may be a moment behind or ahead of the row
        return []
    return [MissingTag(item, each) for each in suggestions if fold(each.tag) not in unwanted][:_PER_POST]
