"""Storing and reading items."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import Query

from app.api import cursors, replies
from app.api.requests import ItemBatch, ItemListing
from app.api.routing import Json, PathId, ThisWorker, api_router
from app.schemas import ItemIn, ItemPatch, format_time
from app.serving.usage import judge_suggestions
from app.serving.worker import Worker
from app.store import listings
from app.store.items import Item
from app.store.view import View
from core.engine import Engine
from core.queries import TagQuery, UnknownError

_MANY_TAGS = 20

router = api_router("Items")


@router.post("/items", response_model=replies.StoredItem)
async def put_item(worker: ThisWorker, body: ItemIn) -> Json:
    """Create or replace an item, and suggest more tags for it. Other users' events on it stay."""
    judged = judge_suggestions(worker.live.engine, body)  # before the engine has learnt the answer
    item = await worker.write(worker.store.put_item, body)
    worker.usage.count(**judged)
    engine, post = worker.live.engine, item.post
    suggestions = []
    with suppress(UnknownError):  # it has been deleted already
        suggestions = engine.suggest(TagQuery(user=post.author, item=post.id, tags=post.tags))
    return {"item": show(item, engine), "suggested_tags": [suggestion._asdict() for suggestion in suggestions]}


@router.post("/items/batch", response_model=replies.Stored)
async def put_items(worker: ThisWorker, body: ItemBatch) -> Json:
    """Create or replace many items: all of them, or none."""
    await worker.write(worker.store.put_items, body.items)
    return {"stored": len(body.items)}


@router.get("/items", response_model=replies.ItemPage)
async def list_items(worker: ThisWorker, query: Annotated[ItemListing, Query()]) -> Json:
    """Items without their bodies, hidden ones included unless a filter says otherwise."""
    after = cursors.to_place(query.cursor, query.order)
    tagged = worker.live.engine.bookmarks_tagged(query.tag)
    wanted = listings.ItemFilter(query.prefix, query.tag, tagged, query.author, query.hidden, query.held, query.q)
    items, last = await worker.read(listings.list_items, wanted, query.order, query.n, after)
    return {"items": await show_each(items, worker, _summary), "next": cursors.from_place(last)}


@router.get("/items/{id:rest}", response_model=replies.Item)
async def get_item(worker: ThisWorker, id: PathId) -> Json:
    """An item. One that was tagged but never posted has the tags that users gave it."""
    item = await worker.read(View.item, id)
    if item is None:
        raise _unknown(id)
    return show(item, worker.live.engine)


@router.patch("/items/{id:rest}", response_model=replies.Item)
async def patch_item(worker: ThisWorker, id: PathId, body: ItemPatch) -> Json:
    """Change some of an item's fields."""
    item = await worker.write(worker.store.patch_item, id, body)
    if item is None:
        raise _unknown(id)
    return show(item, worker.live.engine)


@router.delete("/items/{id:rest}", status_code=204)
async def delete_item(worker: ThisWorker, id: PathId) -> None:
    """Delete an item and the events on it. Its id stays deleted until it is posted again."""
    if not await worker.write(worker.store.delete_item, id):
        raise _unknown(id)


def show(item: Item, engine: Engine) -> Json:
    return _summary(item, engine) | {"body": item.post.body}


async def show_each(items: Sequence[Item], worker: Worker, how: Callable[[Item, Engine], Json] = show) -> list[Json]:
    """Spelling tags takes time, so other requests get a turn after an item that has many."""
    shown = []
    for item in items:
        shown.append(how(item, worker.live.engine))
        if len(shown[-1]["tags"]) > _MANY_TAGS:
            await asyncio.sleep(0)
    return shown


def _summary(item: Item, engine: Engine) -> Json:
    post, tags = item.post, []
    with suppress(UnknownError):  # the engine may be a moment behind or ahead of the row
        tags = engine.spell(post.tags) if item.posted else engine.tags_of(post.id)
    return {
        "id": post.id,
        "title": post.title,
        "author": post.author,
        "tags": tags,
        "created_at": format_time(post.at),
        "url": post.url,
        "hidden": post.hidden,
        "held": item.held,
        "language": post.language,
        "attributes": post.attributes,
        "source": item.origin and item.origin._asdict(),
    }


def _unknown(id: str) -> UnknownError:
    return UnknownError(f"There is no item {id!r}.")
