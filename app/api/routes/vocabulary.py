"""Cleaning the vocabulary: duplicates, merges and blocks."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Annotated

from fastapi import Path, Query
from starlette.exceptions import HTTPException

from app.api import cursors, replies
from app.api.problems import documented
from app.api.requests import Merging, OneTag, Paging, SomeTags
from app.api.routes.tags import page
from app.api.routing import Json, ThisWorker, api_router, to_json
from app.store.rules import BlockedTagError
from app.store.view import View
from app.vocabulary import reports
from core.queries import TagCount
from core.vocabulary import merge_of

router = api_router("Vocabulary", prefix="/v1/admin/tags")

MergeId = Annotated[int, Path(ge=1, lt=2**63)]

_FINDER = ThreadPoolExecutor(1, "duplicates")  # requests take turns, so those that wait find the answer cached


@router.get("/lookup", response_model=replies.TagState)
async def look_up_tag(worker: ThisWorker, query: Annotated[OneTag, Query()]) -> Json:
    """How one tag stands: in use, blocked, merged into another, or unknown."""
    return worker.live.engine.look_up(query.tag)._asdict()


@router.get("/duplicates", response_model=replies.Duplicates)
async def list_duplicates(worker: ThisWorker) -> bytes:
    """Merges to consider, and the tags that only one item has. Nothing is stored."""
    tags: list[TagCount] = []
    for some in worker.live.engine.every_tag():
        tags += some
        await asyncio.sleep(0)
    return await asyncio.get_running_loop().run_in_executor(_FINDER, _duplicates, tuple(tags))


@router.post("/merge/preview", response_model=replies.MergePreview)
async def preview_merge(worker: ThisWorker, body: Merging) -> Json:
    """What a merge would do. Nothing is stored."""
    return _preview(worker, body)


@router.post("/merge", response_model=replies.Merged, responses=documented(409))
async def merge_tags(worker: ThisWorker, body: Merging) -> Json:
    """Make `tags` mean `into`, in all that is stored and all that is written later.

    One that would hide a tag or lift a block is refused, unless `blocked` says which is wanted.
    """
    preview = _preview(worker, body)
    try:
        id = await worker.write(worker.store.merge_tags, body.tags, body.into, body.blocked, preview["posts"])
    except BlockedTagError as error:
        advice = 'Send "blocked": true to have the merged tag blocked, or false to have it allowed.'
        raise HTTPException(409, f"{error} {advice}") from None
    return {"id": id} | preview


@router.get("/merges", response_model=replies.MergePage)
async def list_merges(worker: ThisWorker, query: Annotated[Paging, Query()]) -> Json:
    """The merges that stand, the latest first."""
    offset, merges = cursors.to_offset(query.cursor), await worker.read(View.merges)
    rest = merges[::-1][offset : offset + query.n + 1]
    return page("merges", list(map(reports.of_merge, rest)), query.n, offset)


@router.delete("/merges/{id}", response_model=replies.Undone)
async def undo_merge(worker: ThisWorker, id: MergeId) -> Json:
    """Leave the site as if the other merges alone had been made."""
    return reports.of_undo(await worker.write(worker.store.undo_merge, id))


@router.post("/block", response_model=replies.TagList)
async def block_tags(worker: ThisWorker, body: SomeTags) -> Json:
    """Withhold tags from suggestions and listings. Gives all that are now blocked."""
    await worker.write(worker.store.block_tags, body.tags)
    return await list_blocked_tags(worker)


@router.post("/unblock", response_model=replies.TagList)
async def unblock_tags(worker: ThisWorker, body: SomeTags) -> Json:
    """Allow tags again. Gives all that are still blocked."""
    await worker.write(worker.store.block_tags, body.tags, blocked=False)
    return await list_blocked_tags(worker)


@router.get("/blocked", response_model=replies.TagList)
async def list_blocked_tags(worker: ThisWorker) -> Json:
    """The tags that are blocked."""
    return {"tags": worker.live.engine.blocked_tags()}


def _preview(worker: ThisWorker, body: Merging) -> Json:
    merge = merge_of(body.tags, body.into, body.blocked)
    return reports.of_preview(merge, worker.live.engine.preview(merge))


@lru_cache(maxsize=1)
def _duplicates(tags: tuple[TagCount, ...]) -> bytes:
    return to_json(reports.of_duplicates(tags))
