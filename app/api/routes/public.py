"""The routes that need no key. They exist only if the site has public origins, and none of them writes to the log."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from app.api import replies
from app.api.lists import MAX_VIEWED
from app.api.routing import ThisWorker, api_router, to_json
from app.filters import repeatable
from app.schemas import Input, Url

MAX_PUBLIC_N = 50

_NOTHING = to_json({"items": []})

router = api_router("Public", prefix="/public", keyed=False)


class Page(Input):
    url: Url = Field(min_length=1, description="The post's.", examples=["https://example.com/first-loaf"])
    n: int = Field(default=5, ge=1, le=MAX_PUBLIC_N, description="How many to return.")
    viewed: list[Url] = repeatable("URLs of posts just viewed, the latest last. They steer the list.", MAX_VIEWED)


class PublicItem(replies.Reply):
    title: replies.Title
    url: str = Field(examples=["https://example.com/rye"])
    image: str | None = Field(examples=["https://example.com/rye/loaf.jpg"])
    summary: str | None = Field(examples=["A wetter dough, and the same starter."])


class PublicItems(replies.Reply):
    items: list[PublicItem]


@router.get("/related", response_model=PublicItems)
async def public_related(worker: ThisWorker, query: Annotated[Page, Query()]) -> bytes:
    """Posts related to the one at a URL. The list is empty if that post is unknown, or is not public."""
    site, question = worker.public, (query.url, query.n, query.viewed)
    reply = await worker.cached(
        None,
        (site.name, *question),
        lambda: to_json({"items": site.related(*question)}),
        lambda _: not site.goes_by_tags,
    )
    if reply != _NOTHING:
        worker.usage.count(lists_shown=1)
    return reply


@router.post("/click", status_code=204)
async def public_click(worker: ThisWorker) -> None:
    """Add one to today's count of clicks."""
    worker.usage.count(clicks=1)
