"""Random writes, deletions, retrains, rollbacks and restarts, beside a plain model of what is promised."""

import os
from contextlib import ExitStack
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.app.sample import START
from tests.app.served import served

USERS, ITEMS, TAGS = ["ada", "bo", "cy"], ["a", "b", "c", "d"], ["red", "green", "blue"]
users, items = st.sampled_from(USERS), st.sampled_from(ITEMS)
tags = st.lists(st.sampled_from(TAGS), min_size=1, max_size=2, unique=True)
posts = st.fixed_dictionaries({"id": items, "author": users, "tags": tags}, optional={"hidden": st.booleans()})
kinds = st.sampled_from(["tag", "untag", "view", "like", "dismiss"])
events = st.fixed_dictionaries({"user": users, "kind": kinds, "item": items, "tags": tags})


class Promises:
    def __init__(self):
        self.posts, self.events, self.users, self.deleted, self.blocked = {}, [], set(), set(), set()

    def post(self, post):
        self.posts[post["id"]] = {"hidden": self.posts.get(post["id"], {}).get("hidden", False)} | post
        self.users.add(post["author"])
        self.deleted.discard(post["id"])

    def add(self, event):
        self.events.append(event)
        self.users.add(event["user"])
        post = self.posts.get(event["item"])
        if event["kind"] == "untag" and post and post["author"] == event["user"]:
            post["tags"] = [tag for tag in post["tags"] if tag not in event["tags"]]

    def delete(self, item):
        known = item in self.posts or any(event["item"] == item for event in self.events)
        if known:
            self.posts.pop(item, None)
            self.events = [event for event in self.events if event["item"] != item]
            self.deleted.add(item)
        return known

    def erase(self, user):
        known = user in self.users
        for item in self.posts_by(user):
            self.delete(item)
        self.events = [event for event in self.events if event["user"] != user]
        self.users.discard(user)
        return known

    def posts_by(self, user):
        return {id for id, post in self.posts.items() if post["author"] == user}

    def stored(self):
        return self.posts.keys() | {event["item"] for event in self.events if event["kind"] == "tag"} - self.deleted

    def visible(self):
        return self.stored() - {id for id, post in self.posts.items() if post["hidden"]}

    def offered_to(self, user):
        return self.visible() - self.posts_by(user) - {event["item"] for event in self.events if event["user"] == user}

    def tags(self):
        given = {(None, id, tag) for id, post in self.posts.items() for tag in post["tags"]}
        for event in self.events:
            these = {(event["user"], event["item"], tag) for tag in event["tags"]}
            given = {"tag": given | these, "untag": given - these}.get(event["kind"], given)
        return {tag for _, item, tag in given if item in self.visible()} - self.blocked


class Service(RuleBasedStateMachine):
    """One worker takes the writes and is restarted. The other only ever follows the log."""

    def __init__(self, site):
        super().__init__()
        self.site, self.promises, self.clock = site, Promises(), count(START)
        self.following, self.writing = ExitStack(), ExitStack()
        self.writer = self.writing.enter_context(served(site))
        self.follower = self.following.enter_context(served(site))
        self.version = 0

    def teardown(self):
        self.writing.close()
        self.following.close()

    @initialize(some=st.lists(posts, max_size=3), more=st.lists(events, max_size=4))
    def begin(self, some, more):
        self.post(some)
        self.act(more)

    @rule(batch=st.lists(posts, min_size=1, max_size=2))
    def post(self, batch):
        self.writer.add_items(*(post | {"title": "Colours", "created_at": START} for post in batch))
        for post in batch:
            self.promises.post(post)

    @rule(batch=st.lists(events, min_size=1, max_size=4))
    def act(self, batch):
        batch = [event | {"at": next(self.clock)} for event in batch]
        assert [self.writer.add_events(*batch) for _ in range(2)] == [len(batch), 0]
        for event in batch:
            self.promises.add(event)

    @rule(item=items)
    def delete(self, item):
        assert self.writer.http.delete(f"/v1/items/{item}").status_code == (204 if self.promises.delete(item) else 404)

    @rule(user=users)
    def erase(self, user):
        assert self.writer.http.delete(f"/v1/users/{user}").status_code == (204 if self.promises.erase(user) else 404)

    @rule(some=tags, blocked=st.booleans())
    def block(self, some, blocked):
        self.writer.post("/v1/admin/tags/" + ("block" if blocked else "unblock"), tags=some)
        (self.promises.blocked.update if blocked else self.promises.blocked.difference_update)(some)

    @rule()
    def retrain(self):
        job = self.writer.retrain(topics=2)
        assert job["state"] == "succeeded", job
        self.version = job["model"]

    @rule()
    def roll_back(self):
        for version, _ in self.writer.versions()[1:]:
            self.version = self.writer.post(f"/v1/admin/models/{version}/activate")["version"]

    @rule()
    def restart(self):
        self.writing.close()
        self.writer = self.writing.enter_context(served(self.site))

    @invariant()
    def promises_hold(self):
        promises = self.promises
        assert {item["id"] for item in self.follower.get("/v1/items")["items"]} == promises.stored()
        for api in (self.follower, self.writer):
            for user, method in zip(USERS, ["blend", "mcts", "tsm"], strict=True):
                assert sorted(api.recommend(user, method=method)) == sorted(promises.offered_to(user))
            assert {tag["tag"] for tag in api.get("/v1/tags")["tags"]} == promises.tags()
            reply = api.post("/v1/tags/suggest", title="Colours", user="ada")
            assert {tag["tag"] for tag in reply["tags"]} & set(TAGS) <= promises.tags()
            assert reply["model"] == self.version


@pytest.mark.usefixtures("_training_in_this_process")
def test_the_promises_hold_whatever_happens(make_settings, tmp_path_factory):
    def service():
        folder = tmp_path_factory.mktemp("site")
        return Service(make_settings(data_dir=folder, access_log=False, keep_models=2, job_lease=600))

    runs = int(os.environ.get("TAGLOOM_TEST_RUNS", 0))  # set by `make test-promises`
    chosen = settings(
        max_examples=runs or 6,
        stateful_step_count=25,
        deadline=None,
        database=None,
        derandomize=not runs,
        print_blob=True,
        phases=[Phase.generate],  # shrinking would take many minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(service, settings=chosen)
