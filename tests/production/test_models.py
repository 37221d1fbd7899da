"""What a job says of its model, and what the owner's choices survive."""

import random

import pytest

from app.store import Store
from app.training import snapshots
from core.engine import Engine
from tests.app.sample import POSTS, populate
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
