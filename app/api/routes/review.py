"""The queue of missing tags, and the owner's refusals."""

import asyncio
from typing import Annotated

from fastapi import Query
from pydantic import ConfigDict, Field

from app.api import cursors, replies
from app.api.requests import Count, Cursor, SomeTags
from app.api.routing import Json, PathId, ThisWorker, api_router
from app.review import MIN_SCORE, MissingTag, missing_tags
from app.schemas import Id, Input
from app.store import listings
from app.store.items import Item
from app.store.refusals import Refusal, refused_among
from app.store.view import View
from core.engine import Engine
from core.queries import UnknownError

WINDOW = 2_000
"""How many items one request looks through."""

_VISIBLE = listings.ItemFilter(hidden=False, held=False)

router = api_router("Admin", prefix="/v1/admin")


class Review(Input):
    n: Count = 50
    min_score: float = Field(default=MIN_SCORE, ge=0, le=1, allow_inf_nan=False)
    untagged: bool = Field(default=False, description="Only posts that have no tags.")
    cursor: Cursor = ""


class Refusing(SomeTags):
    model_config = ConfigDict(json_schema_extra={"examples": [{"item": "first-loaf", "tags": ["rye"]}]})

    item: Id


class ReviewedItem(replies.Reply):
    id: replies.ItemId
    title: replies.Title
    tags: list[replies.Tag]
    url: replies.Url
    source: replies.Source | None


class Proposal(replies.Suggestion):
    item: ReviewedItem


class ProposalPage(replies.Reply):
    missing: list[Proposal]
    next: replies.Next


@router.get("/review", response_model=ProposalPage)
async def review(worker: ThisWorker, query: Annotated[Review, Query()]) -> Json:
    """Tags that visible posts lack, the surest first. A large site is gone through 2,000 items at a time."""
    start, last = cursors.to_review(query.cursor)
    items, refused, end = await worker.read(_window, start)
    found: list[MissingTag] = []
    for item in items:
        if item.posted and not (query.untagged and item.post.tags):
            missing = missing_tags(worker.live.engine, item, refused[item.post.id], query.min_score)
            found += [each for each in missing if last is None or each.rank > last]
            await asyncio.sleep(0)
    found.sort(key=lambda each: each.rank)
    page = []
    for each in found[: query.n]:
        page.append(_proposal(each, worker.live.engine))
        await asyncio.sleep(0)  # spelling hundreds of tags takes time
    if len(found) > query.n:
        return {"missing": page, "next": cursors.from_review(start, found[query.n - 1].rank)}
    return {"missing": page, "next": end and cursors.from_review(end, None)}


@router.post("/review/refuse", response_model=replies.TagList)
async def refuse_tags(worker: ThisWorker, body: Refusing) -> Json:
    """Never propose these tags for this post. Gives all that are now refused for it."""
    await worker.write(worker.store.refusals.add, [Refusal(body.item, body.tags)])
    return await list_refused_tags(worker, body.item)


@router.post("/review/allow", response_model=replies.TagList)
async def allow_tags(worker: ThisWorker, body: Refusing) -> Json:
    """Take refusals back. Gives all the tags that are still refused for the post."""
    await worker.write(worker.store.refusals.remove, Refusal(body.item, body.tags))
    return await list_refused_tags(worker, body.item)


@router.get("/review/refused/{id:rest}", response_model=replies.TagList)
async def list_refused_tags(worker: ThisWorker, id: PathId) -> Json:
    """The tags that are refused for a post."""
    refused = await worker.read(refused_among, [id])
    if id not in refused:
        raise UnknownError(f"There is no post {id!r}.")
    return {"tags": sorted(refused[id])}


def _window(view: View, start: listings.Place | None) -> tuple[list[Item], dict[str, list[str]], listings.Place | None]:
    items, end = listings.list_items(view, _VISIBLE, "newest", WINDOW, start)
    return items, refused_among(view, (item.post.id for item in items)), end


def _proposal(missing: MissingTag, engine: Engine) -> Json:
    post, origin = missing.item.post, missing.item.origin
    item = {"id": post.id, "title": post.title, "tags": engine.spell(post.tags), "url": post.url}
    return missing.suggestion._asdict() | {"item": item | {"source": origin and origin._asdict()}}
