"""Retraining and model versions."""

from asyncio import to_thread
from typing import Annotated

from fastapi import Query
from starlette.exceptions import HTTPException

from app.api import replies
from app.api.problems import documented
from app.api.requests import Activation, Retraining, Top
from app.api.routing import Json, PathNumber, ThisWorker, api_router
from app.schemas import format_time
from app.store import Job
from app.store.models import Standing
from app.training.runner import roll_back
from core.engine import snapshot_format
from core.queries import UnknownError

router = api_router("Admin", prefix="/v1/admin")

_AS_USUAL = Retraining()
_PIN_IF_OLDER = Activation()


@router.post("/retrain", status_code=202, response_model=replies.Job)
async def retrain(worker: ThisWorker, body: Retraining = _AS_USUAL) -> Json:
    """Queue a retrain, or join a like one that has yet to start. One runs at a time, across all replicas."""
    job = await worker.write(worker.store.jobs.request, body.force, body.topics)
    worker.scheduler.wake()
    return _job(job)


@router.get("/jobs", response_model=replies.Jobs)
async def list_jobs(worker: ThisWorker, query: Annotated[Top, Query()]) -> Json:
    """The latest jobs, those that started by themselves included."""
    return {"jobs": [_job(job) for job in await to_thread(worker.store.jobs.recent, query.n)]}


@router.get("/jobs/{id}", response_model=replies.Job)
async def get_job(worker: ThisWorker, id: PathNumber) -> Json:
    """A job. Once it has `succeeded`, every worker answers with its model."""
    job = await to_thread(worker.store.jobs.get, id)
    if job is None:
        raise UnknownError(f"There is no job {id}.")
    return _job(job)


@router.get("/models", response_model=replies.Models)
async def list_models(worker: ThisWorker) -> Json:
    """The versions that are kept, the latest first."""
    return {"models": list(map(_model, await _standings(worker)))}


@router.post("/models/{version}/activate", response_model=replies.Model, responses=documented(409))
async def activate_model(worker: ThisWorker, version: PathNumber, body: Activation = _PIN_IF_OLDER) -> Json:
    """Serve a kept version. It learns all that has been written or deleted since it was trained."""
    model = await to_thread(worker.store.models.get, version)
    if model and model.format != snapshot_format():
        raise HTTPException(409, f"Model {version} was trained by another release of Tagloom, and cannot be read.")
    await to_thread(roll_back, worker.store, version, body.pin)
    for standing in await _standings(worker):
        if standing.model.version == version:
            return _model(standing)
    raise UnknownError(f"There is no model {version}.")


def _job(job: Job) -> Json:
    shown = {name: getattr(job, name) for name in replies.Job.model_fields}
    return shown | {"created_at": format_time(job.created_at)}


async def _standings(worker: ThisWorker) -> list[Standing]:
    return await to_thread(worker.store.models.standings, worker.store.settings.keep_models)


def _model(standing: Standing) -> Json:
    known = standing._asdict() | standing.model._asdict() | {"created_at": format_time(standing.model.created_at)}
    return {name: known[name] for name in replies.Model.model_fields}
