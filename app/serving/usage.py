"""Counting use in memory, and adding it to the database's daily counts now and then."""

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from app.schemas import ItemIn
from app.store import StoreError, usage
from app.store.database import Database
from core.engine import Engine
from core.queries import TagQuery
from core.text.tags import fold

MEASURES = "lists_shown", "clicks", "posts", "tags", "tags_in_top_five"
FLUSH_SECONDS = 2


class Usage:
    """Used from the event loop alone."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved = Counter[tuple[date, str]]()
        self._saving = asyncio.Lock()

    def count(self, **amounts: int) -> None:
        """Add to today's `MEASURES`."""
        for name, amount in amounts.items():
            self._unsaved[_today(), name] += amount

    async def daily(self, days: int) -> list[dict[str, Any]]:
        """The last so many days, the oldest first."""
        today = _today()
        dates = [today - timedelta(ago) for ago in reversed(range(days))]
        async with self._saving:  # or counts on their way to the database could be seen twice
            counts = self._unsaved + Counter(await asyncio.to_thread(usage.since, self._database, dates[0]))
        return [{"date": day} | {name: counts[day, name] for name in MEASURES} for day in dates]

    async def keep_saving(self) -> None:
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            await asyncio.shield(self.save())

    async def save(self) -> None:
        """While the database takes no writes, the counts wait for the next try."""
        async with self._saving:
            if counts := +self._unsaved:
                with suppress(StoreError):
                    await asyncio.to_thread(usage.add, self._database, counts)
                    self._unsaved -= counts


def judge_suggestions(engine: Engine, post: ItemIn) -> dict[str, int]:
    """What a post that is about to be stored adds to the counts: nothing, unless it is new and has tags."""
    if not post.tags or engine.has_post(post.id):
        return {}
    given = set(map(fold, engine.spell(post.tags)))
    suggestions = engine.suggest(TagQuery(post.title, post.body, post.author, n=5, language=post.language))
    return {"posts": 1, "tags": len(given), "tags_in_top_five": len(given & {fold(each.tag) for each in suggestions})}


def _today() -> date:
    return datetime.now(UTC).date()
