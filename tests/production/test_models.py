"""What a job says of its model, and what the owner's choices survive."""

import random
from tempfile import TemporaryFile

import pytest

from app.schemas import EventIn, ItemIn
from app.store import Store
from app.training import retrain, snapshots, spilling
from core.engine import Engine
from tests.app.sample import EVENTS, POSTS, START, populate
from tests.app.served import served
from tests.core.sites import SUBJECTS
from tests.servers import eventually

pytestmark = pytest.mark.usefixtures("_training_in_this_process")


@pytest.fixture
def settings(make_settings):
    return make_settings(access_log=False, job_lease=600, erasure_delay=0)


def newest(api):
    return api.get("/v1/admin/models")["models"][0]


def test_a_number_of_topics_stands_until_the_owner_changes_it_and_an_erasure_says_what_it_overrode(settings):
    with served(settings) as api:
        first = populate(api).retrain(force=False, topics=3)
        assert first["comparison"] == {
            "verdict": "not compared",
            "reason": "It is the site's first model.",
            "tasks": {},
        }
        assert api.retrain(topics="default")["comparison"]["reason"] == "The retrain was forced."
        assert (newest(api)["topics"] != 3, newest(api)["topics_chosen"]) == (True, False)

        assert api.post("/v1/admin/models/1/activate").items() >= {"active": True, "pinned": True, "topics": 3}.items()
        api.call("DELETE", "/v1/users/baking-writer")
        eventually(lambda: api.model() == 3)
        erasure = api.finished({"id": 3})
        assert "Model 1 was pinned" in erasure["override"]
        assert "erasure" in erasure["comparison"]["reason"]
        assert newest(api).items() >= {"pinned": False, "topics": 3, "topics_chosen": True}.items()


def test_a_rollback_whose_worker_died_is_finished(settings):
    with Store.open(settings) as store:
        with served(settings) as api:
            populate(api).retrain(topics=2)
            api.retrain()
        store.jobs.roll_back(1)
        store.models._count_loader(1, 1)
        with served(settings) as api:
            assert (api.model(), api.versions()) == (1, [(2, False), (1, True)])
            eventually(lambda: not store.jobs.situation().rolling_back, seconds=60)
            assert (api.model(), store.jobs.situation().model) == (1, 1)


def test_a_snapshot_that_would_not_answer_as_its_model_did_is_never_staged(settings, monkeypatch):
    with served(settings) as api:
        populate(api).retrain(topics=2)
        save = snapshots.save

        def with_a_wrong_checksum(*arguments, **options):
            return save(*arguments, **options)._replace(checksum=0)

        def of_another_engine(store, _, **options):
            return save(store, Engine().to_arrays(), **options)

        for fault, cause in [(with_a_wrong_checksum, "checksum is wrong"), (of_another_engine, "answers otherwise")]:
            monkeypatch.setattr(snapshots, "save", fault)
            job = api.retrain()
            assert (job["state"], cause in job["error"], api.versions()) == ("failed", True, [(1, True)])


def test_a_gated_job_says_how_its_model_compared(settings):
    with served(settings) as api:
        populate(api).retrain(topics=4)
        unchanged = api.retrain(force=False)["comparison"]
        assert (unchanged["verdict"], "there are 0" in unchanged["reason"]) == ("not compared", True)

        later = (post | {"id": f"{post['id']}/{lap}", "created_at": None} for lap in range(8) for post in POSTS)
        api.add_items(*later)
        job = api.retrain(force=False)
        assert (job["state"], job["comparison"]["verdict"]) == ("succeeded", "same")
        assert job["comparison"]["tasks"]["tags"]["cases"] >= 20


def test_spilling_arrays_to_disk_changes_no_model_and_no_comparison(make_settings, tmp_path, monkeypatch):
    def second_model(name):
        with Store.open(make_settings(data_dir=tmp_path / name, job_lease=600)) as store:
            store.put_items([ItemIn(**post) for post in POSTS])
            store.add_events([EventIn(**event) for event in EVENTS])
            retrain(store.settings, force=True, topics=4)
            later = enumerate(POSTS * 5, START + 10**6)
            store.put_items([ItemIn(**post | {"id": at, "created_at": at}) for at, post in later])
            job = retrain(store.settings, force=False)
            arrays = snapshots.load(store, store.models.get(job.model))
            return job.scores, job.comparison, {name: arrays[name].tobytes() for name in arrays if name != "mark"}

    def temporary_file(**options):
        files.append(options)
        if len(files) % 4 == 0:
            raise OSError("No space left on device")
        return TemporaryFile(**options)

    in_memory, files = second_model("in memory"), []
    monkeypatch.setattr(spilling, "SMALLEST", 2**12)
    monkeypatch.setattr(spilling, "TemporaryFile", temporary_file)
    assert second_model("spilled") == in_memory
    assert len(files) > 20
    assert in_memory[1]["tasks"]


def test_the_gate_rejects_a_model_that_learnt_from_a_flood_of_spam(settings):
    """An honest post is tagged with the word in its title. Spam is tagged with any other word."""
    rng, words = random.Random(0), " ".join(SUBJECTS.values()).split()

    def posts(numbers, honest):
        for number in numbers:
            named, other = rng.sample(words, 2)
            yield {"id": number, "title": named, "tags": [named if honest else other], "created_at": 3600 * number}

    with served(settings) as api:
        api.add_items(*posts(range(80), honest=True))
        assert api.retrain(force=False, topics=2)["state"] == "succeeded"
        api.add_items(*posts(range(80, 280), honest=False), *posts(range(280, 325), honest=True))
        job = api.retrain(force=False)
        assert (job["state"], job["model"], job["comparison"]["verdict"]) == ("rejected", None, "worse")
        assert "and the serving model" in job["error"]
        assert (api.model(), api.versions(), api.suggest(title="telescope", n=1)) == (1, [(1, True)], ["telescope"])
