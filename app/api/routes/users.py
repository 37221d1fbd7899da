"""Users, and what they do."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Query

from app.api import cursors, replies
from app.api.requests import EventBatch, History, Listing
from app.api.routes.items import show_each
from app.api.routing import Json, PathId, ThisWorker, api_router, stream_json
from app.schemas import format_time
from app.store import listings
from app.store.profiles import PastEvent, find_profile, read_events, read_posts
from core.queries import UnknownError

router = api_router("Users and events")


@router.post("/events", response_model=replies.Stored)
async def add_events(worker: ThisWorker, body: EventBatch) -> Json:
    """Store events: all of them, or none. `stored` leaves out those that were stored before with the same `at`."""
    return {"stored": await worker.write(worker.store.add_events, body.events)}


@router.get("/users", response_model=replies.UserPage)
async def list_users(worker: ThisWorker, query: Annotated[Listing, Query()]) -> Json:
    """Users, in the order of their ids."""
    after = cursors.to_place(query.cursor)
    users, last = await worker.read(listings.list_users, query.prefix, query.n, after)
    return {"users": [{"id": user} for user in users], "next": cursors.from_place(last)}


@router.get("/users/{id:rest}", response_model=replies.User)
async def get_user(worker: ThisWorker, id: PathId, query: Annotated[History, Query()]) -> Any:
    """All that is stored about a user: their posts and their events, the latest first."""
    profile = await worker.read(find_profile, id, query.n or None)
    if profile is None:
        raise _unknown(id)

    async def posts() -> AsyncIterator[list[Json]]:
        for page in profile.posts:
            yield await show_each(await worker.read(read_posts, id, page), worker)

    async def events() -> AsyncIterator[list[Json]]:
        for page in profile.events:
            yield list(map(_show_event, await worker.read(read_events, id, page)))

    reply = stream_json({"id": id}, posts=posts(), events=events())
    if len(profile.posts) > 1 or len(profile.events) > 1:
        return reply
    return b"".join([piece async for piece in reply])  # whole, so that losing the database midway is a 503


@router.delete("/users/{id:rest}", status_code=204)
async def erase_user(worker: ThisWorker, id: PathId) -> None:
    """Erase a user with their events and their posts: from the tables at once, and from the models within a day."""
    if not await worker.write(worker.store.erase_user, id):
        raise _unknown(id)


def _show_event(past: PastEvent) -> Json:
    (_, kind, item, tags, at), title, hidden = past
    return {"kind": kind, "item": item, "title": title, "hidden": hidden, "tags": tags, "at": format_time(at)}


def _unknown(id: str) -> UnknownError:
    return UnknownError(f"There is no user {id!r}.")
