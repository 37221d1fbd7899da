"""Whether the suggestions and the embedded lists do any good."""

import datetime
from typing import Annotated

from fastapi import Query
from pydantic import Field

from app.api.replies import Reply
from app.api.routing import Json, ThisWorker, api_router
from app.schemas import Input

MAX_DAYS = 1_000

router = api_router("Admin", prefix="/v1/admin")


class Period(Input):
    days: int = Field(default=30, ge=1, le=MAX_DAYS, description="How many, up to and including today.")


class DailyUsage(Reply):
    date: datetime.date = Field(description="In UTC.")
    lists_shown: int = Field(description="Replies of `GET /public/related` that had an item.", examples=[412])
    clicks: int = Field(description="Calls of `POST /public/click`.", examples=[37])
    posts: int = Field(description="New posts that came with tags through `POST /v1/items`.", examples=[2])
    tags: int = Field(description="The tags that those posts came with.", examples=[7])
    tags_in_top_five: int = Field(description="Those of them that were suggested just before.", examples=[5])


class Usage(Reply):
    days: list[DailyUsage]


@router.get("/usage", response_model=Usage)
async def get_usage(worker: ThisWorker, query: Annotated[Period, Query()]) -> Json:
    """Counts for each day, the oldest first, summed over all replicas. Other workers' arrive within seconds."""
    return {"days": await worker.usage.daily(query.days)}
