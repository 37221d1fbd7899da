"""`tagloom train` and `tagloom evaluate`."""

from typing import Any

import typer
from pydantic import ValidationError

from app import training
from app.api.requests import Retraining
from app.cli import site
from app.cli.terminal import counted, fail, progress_bar, say, show_json, show_table
from app.importers.records import cause_of
from app.settings import Settings
from app.store.jobs import Topics
from app.training.word_vectors import VectorsError, give_vectors
from core import training as core_training

_TASKS = {
    "tags": ("Tags for new posts", "the top five held {recall:.0%} of the authors' tags"),
    "bookmarks": ("Tags for stored items", "the top five held {recall:.0%} of the tags that users gave"),
    "items": ("Recommendations", "the top ten held something that the reader went on to {hit_rate:.0%} of the time"),
    "related": (
        "Related posts",
        "the top five held a post that was linked with it, or read next, {hit_rate:.0%} of the time",
    ),
}
_FEW_CASES = 100  # with fewer, a share near a half may be off by over ten points, at 95% confidence
_FEW_CONFIDENT = 20
_VERDICTS = {
    "better": "Better than the last.",
    "same": "About the same as the last.",
    "worse": "Worse than the last.",
    "not compared": "Not compared.",
}


def train(force: bool, topics: str | None) -> None:
    wanted = None if topics is None else _topics(topics)
    with site.opened() as store:
        retrain(store.settings, force, wanted)


def _topics(value: str) -> Topics:
    try:
        return Retraining.model_validate({"topics": value}).topics
    except ValidationError as error:
        raise typer.BadParameter(cause_of(error).removeprefix("topics: "), param_hint="--topics") from None


def retrain(settings: Settings, force: bool, topics: Topics = None) -> None:
    with progress_bar("Training") as progress:
        job = training.retrain(settings, force=force, topics=topics, progress=progress)
    if job.state == "rejected":
        advice = " Use --force to serve it anyway." if job.scores else ""  # one that was called off has none
        fail(f"the new model was rejected, and the old one stays. {job.error}{advice}")
    if job.state == "failed":
        fail(f"training failed. {job.error}")
    say(f"Trained model {job.model}.")
    if job.comparison:
        say(f"{_VERDICTS[job.comparison['verdict']]} {job.comparison['reason']}")


def evaluate(as_json: bool) -> None:
    with site.opened() as store, progress_bar("Evaluating") as progress:
        engine = training.fresh_engine(store)
        try:
            if store.settings.word_vectors:
                give_vectors(engine, store.settings.word_vectors)
        except VectorsError as error:
            fail(str(error))
        results = core_training.evaluate(engine, progress=progress)
    if as_json:
        show_json(results)
        return
    for task in _TASKS:
        say(in_plain_words(task, results[task]))
    for task, (heading, _) in _TASKS.items():
        if cases := results[task]["cases"]:
            scores, measure = results[task]["ndcg"], f"nDCG@{results[task]['blend']['depth']}"
            say()
            say(f"{heading}: {counted(cases, 'held-out case')}")
            best_first = sorted(scores, key=scores.get, reverse=True)
            show_table(["method", measure], [(method, f"{scores[method]:.3f}") for method in best_first])


def in_plain_words(task: str, result: dict[str, Any]) -> str:
    (heading, finding), cases = _TASKS[task], result["cases"]
    if not cases:
        return f"{heading}: There is too little history to score."
    blend = result["blend"]
    finding, confident = finding.format(**blend), blend["confident"]
    if task in ("tags", "bookmarks") and confident:  # a post that was not linked or read may be a good one all the same
        these = "suggestions" if confident >= _FEW_CONFIDENT else f"only {counted(confident, 'suggestion')}"
        finding = f"of {these} above 0.5, {blend['precision']:.0%} were right; {finding}"
    warning = f" This rests on only {counted(cases, 'case')}, too few to rely on." if cases < _FEW_CASES else ""
    return f"{heading}: {finding.capitalize()}.{warning}"
