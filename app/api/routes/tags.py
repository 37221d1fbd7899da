"""Tags and topics."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Path, Query

from app.api import cursors, replies
from app.api.requests import Draft, Listing, TagListing, Top
from app.api.routing import Json, ThisWorker, api_router
from app.schemas import MAX_TAG, Storable
from core.queries import MAX_TOPICS, TagQuery
from core.text.tags import fold

router = api_router("Tags")

PathTag = Annotated[str, Path(min_length=1, max_length=MAX_TAG, description="Percent-encoded."), Storable]


@router.post("/tags/suggest", response_model=replies.Suggestions)
async def suggest_tags(worker: ThisWorker, body: Draft) -> Json:
    """Tags for a draft or a stored item. Nothing is stored."""
    suggestions = worker.live.engine.suggest(TagQuery(**vars(body)))
    return {"tags": [suggestion._asdict() for suggestion in suggestions], "model": worker.live.version}


@router.get("/tags", response_model=replies.TagPage)
async def list_tags(worker: ThisWorker, query: Annotated[TagListing, Query()]) -> Json:
    """The site's tags, the most used first."""
    offset = cursors.to_offset(query.cursor)
    found = worker.live.engine.tags(query.prefix, query.n + 1, offset, query.q)
    return page("tags", [{"tag": tag, "count": uses} for tag, uses in found], query.n, offset)


@router.get("/similar/tags/{tag:rest}", response_model=replies.ScoredTags)
async def similar_tags(worker: ThisWorker, tag: PathTag, query: Annotated[Top, Query()]) -> Json:
    """Tags that are used like this one."""
    return {"tags": [similar._asdict() for similar in worker.live.engine.similar_tags(tag, query.n)]}


@router.get("/topics", response_model=replies.TopicPage)
async def list_topics(worker: ThisWorker, query: Annotated[Listing, Query()]) -> Json:
    """Topics with their top words, tags and users. With `prefix`, those with a top word or tag that starts so."""
    offset, engine = cursors.to_offset(query.cursor), worker.live.engine
    if prefix := fold(query.prefix):
        every = engine.topics(MAX_TOPICS, 0)
        found = [one for one in every if any(fold(term).startswith(prefix) for term in one.words + one.tags)][offset:]
    else:
        found = engine.topics(query.n + 1, offset)
    return page("topics", [topic._asdict() for topic in found], query.n, offset)


def page(name: str, rest: Sequence[Json], n: int, offset: int) -> Json:
    return {name: rest[:n], "next": cursors.from_offset(offset + n) if len(rest) > n else None}
