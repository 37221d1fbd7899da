"""Items for a user, and users for an item."""

from hashlib import blake2b
from typing import Annotated

from fastapi import Query

from app.api import cursors, replies
from app.api.requests import Feed, Top
from app.api.routing import Json, PathId, ThisWorker, api_router, to_json
from app.serving import metrics
from app.serving.live import LiveEngine
from core.queries import ItemQuery, fingerprint

router = api_router("Recommendations")


@router.get("/recommendations/{user:rest}", response_model=replies.Recommendations)
async def recommend(worker: ThisWorker, user: PathId, query: Annotated[Feed, Query()]) -> bytes:
    """The user's top items. Their own posts, and items that they have any event on, are never among them."""
    served = cursors.to_served(query.cursor)
    question = ItemQuery(user, query.n, query.tag, query.exclude, served, query.method, query.explain)
    key = _cache_key(worker.store.site, worker.live, question)
    if reply := await worker.cache.get(key):
        metrics.CACHE_HITS.inc()
        return reply
    metrics.CACHE_MISSES.inc()

    items = worker.live.engine.recommend(question)
    more = cursors.from_served([*served, *(fingerprint(item.id) for item in items)]) if len(items) == query.n else None
    reply = to_json({"items": [item._asdict() for item in items], "next": more, "model": worker.live.version})
    await worker.cache.put(key, reply)
    return reply


def _cache_key(site: str, live: LiveEngine, question: ItemQuery) -> str:
    digest = blake2b(repr((live.stamp(question.user), *question)).encode(), digest_size=16)
    return f"tagloom:{site}:{digest.hexdigest()}"


@router.get("/similar/items/{id:rest}", response_model=replies.SimilarItems)
async def similar_items(worker: ThisWorker, id: PathId, query: Annotated[Top, Query()]) -> Json:
    """Related items, by their text, their tags and who cared about them."""
    return {"items": [item._asdict() for item in worker.live.engine.similar_items(id, query.n)]}


@router.get("/similar/users/{id:rest}", response_model=replies.ScoredUsers)
async def similar_users(worker: ThisWorker, id: PathId, query: Annotated[Top, Query()]) -> Json:
    """Users with like interests."""
    return {"users": [user._asdict() for user in worker.live.engine.similar_users(id, query.n)]}


@router.get("/audience/{item:rest}", response_model=replies.ScoredUsers)
async def audience(worker: ThisWorker, item: PathId, query: Annotated[Top, Query()]) -> Json:
    """Who is most likely to care about the item."""
    return {"users": [user._asdict() for user in worker.live.engine.audience(item, query.n)]}
