"""`tagloom train` and `tagloom evaluate`."""

from app import training
from app.cli import site
from app.cli.terminal import counted, fail, progress_bar, say, show_json, show_table
from app.settings import Settings
from app.store.jobs import Topics
from core import training as core_training

_TASKS = {
    "tags": ("Tags for new posts", "nDCG@5"),
    "bookmarks": ("Tags for stored items", "nDCG@5"),
    "items": ("Recommendations", "nDCG@10"),
    "related": ("Related posts", "nDCG@5"),
}
_VERDICTS = {
    "better": "Better than the last.",
    "same": "About the same as the last.",
    "worse": "Worse than the last.",
    "not compared": "Not compared.",
}


def train(force: bool, topics: Topics) -> None:
    with site.opened() as store:
        retrain(store.settings, force, topics)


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
        results = core_training.evaluate(training.fresh_engine(store), progress=progress)
    if as_json:
        show_json(results)
        return
    for task, (heading, measure) in _TASKS.items():
        cases, scores = results[task]["cases"], results[task]["ndcg"]
        say(f"{heading}: {counted(cases, 'held-out case') if cases else 'too little history to score'}")
        if cases:
            best_first = sorted(scores, key=scores.get, reverse=True)
            show_table(["method", measure], [(method, f"{scores[method]:.3f}") for method in best_first])
        say()
