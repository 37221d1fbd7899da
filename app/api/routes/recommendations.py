"""Items for a user, items for an item, and users for an item."""

from functools import partial
from typing import Annotated

import orjson
from fastapi import Query

from app.api import cursors, replies
from app.api.lists import Feed, Related, RelatedDraft, details_of, show
from app.api.requests import Top
from app.api.routing import Json, PathId, ThisWorker, api_router, to_json
from app.serving.worker import Worker
from core.queries import ItemFilter, ItemQuery, RelatedQuery, fingerprint

router = api_router("Recommendations")


@router.get("/recommendations/{user:rest}", response_model=replies.Recommendations)
async def recommend(worker: ThisWorker, user: PathId, query: Annotated[Feed, Query()]) -> bytes:
    """The user's top items. Their own posts, and items that they have any event on, are never among them."""
    served = cursors.to_served(query.cursor)
    question = ItemQuery(
        user, query.n, query.conditions(served), query.viewed, query.min_score, query.method, query.explain
    )

    def answer() -> bytes:
        engine = worker.live.engine
        items = engine.recommend(question)
        shown = [*served, *(fingerprint(item.id) for item in items)]
        more = cursors.from_served(shown) if len(items) == query.n else None
        return to_json({"items": show(items, engine, query.details), "next": more, "model": worker.live.version})

    return await worker.cached(
        user, (query.details, *question), answer, partial(_holds, worker, query, question.filter)
    )


@router.get("/similar/items/{id:rest}", response_model=replies.SimilarItems)
async def similar_items(worker: ThisWorker, id: PathId, query: Annotated[Related, Query()]) -> bytes:
    """Related items: by default in the item's own language, and never a translation or a near copy of it."""
    question = _about(id, query)
    answer, holds = partial(_related, worker, question, query.details), partial(_holds, worker, query, question.filter)
    return await worker.cached(None, ("related", query.details, *question), answer, holds)


@router.post("/similar/items", response_model=replies.SimilarItems)
async def items_like_draft(worker: ThisWorker, body: RelatedDraft, query: Annotated[Related, Query()]) -> bytes:
    """Items related to a draft, copies of it included. Nothing is stored. Filters may also go in the URL."""
    asked = query.model_copy(update={name: getattr(body, name) for name in body.model_fields_set & set(vars(query))})
    return _related(
        worker, _about(None, asked)._replace(title=body.title, body=body.body, tags=body.tags), asked.details
    )


def _about(item: str | None, query: Related) -> RelatedQuery:
    return RelatedQuery(item, query.n, query.conditions(), query.viewed, query.min_score, query.explain)


def _related(worker: Worker, question: RelatedQuery, details: bool) -> bytes:
    engine = worker.live.engine
    return to_json({"items": show(engine.related(question), engine, details)})


def _holds(worker: Worker, query: Feed | Related, conditions: ItemFilter, reply: bytes) -> bool:
    """Whether a list may be served after a tagging. A short one may have grown, and a reason may name a lost tag."""
    engine, items = worker.live.engine, orjson.loads(reply)["items"]
    if query.explain or len(items) < query.n or not engine.meet([item["id"] for item in items], conditions):
        return False
    return not query.details or all(item | details_of(item["id"], engine) == item for item in items)


@router.get("/similar/users/{id:rest}", response_model=replies.ScoredUsers)
async def similar_users(worker: ThisWorker, id: PathId, query: Annotated[Top, Query()]) -> Json:
    """Users with like interests."""
    return {"users": [user._asdict() for user in worker.live.engine.similar_users(id, query.n)]}


@router.get("/audience/{item:rest}", response_model=replies.ScoredUsers)
async def audience(worker: ThisWorker, item: PathId, query: Annotated[Top, Query()]) -> Json:
    """Who is most likely to care about the item."""
    return {"users": [user._asdict() for user in worker.live.engine.audience(item, query.n)]}
