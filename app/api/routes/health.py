"""For load balancers and monitoring."""

from asyncio import to_thread

from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse

from app.api import replies
from app.api.problems import RETRY_AFTER, documented
from app.api.routing import KEYED, Json, ThisWorker
from app.serving.metrics import exposition

router = APIRouter(tags=["Health"], generate_unique_id_function=lambda route: route.name)


@router.get("/healthz", response_model=replies.Health)
async def alive() -> Json:
    """The process is running, whatever the state of the database."""
    return {"status": "ok"}


@router.get("/readyz", response_model=replies.Health, responses=documented(503))
async def ready(worker: ThisWorker) -> Json:
    """The database answers and takes writes, and the model and its kernels are loaded."""
    await worker.live.check()
    if not worker.live.ready:
        raise HTTPException(503, "Tagloom is still loading.", RETRY_AFTER)
    await to_thread(worker.store.database.check_writable)
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse, dependencies=KEYED, responses=documented(401))
def metrics() -> PlainTextResponse:
    """Prometheus text, for all of this replica's workers together."""
    return PlainTextResponse(exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
