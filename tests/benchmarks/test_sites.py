from collections import Counter

from app.schemas import EventIn, ItemIn
from benchmarks.sites import Site


def files(folder, seed):
    Site(300, seed).write(folder, events=2000)
    return [(folder / name).read_bytes() for name in ("posts.jsonl", "events.csv")]


def test_a_seed_repeats_its_site(tmp_path):
    first, again, other = files(tmp_path, 1), files(tmp_path, 1), files(tmp_path, 2)
    assert first == again
    assert all(ours != theirs for ours, theirs in zip(first, other, strict=True))


def test_records_are_valid_and_no_post_is_read_before_it_is_written():
    site = Site(300)
    written = {post.id: post.created_at for post in map(ItemIn.model_validate, site.posts())}
    events = [
        EventIn(user=user, kind=kind, item=item or None, tags=[tag], at=at)
        for user, kind, item, tag, at in site.events(2000)
    ]
    assert (len(written), len(events)) == (300, 2000)
    assert all(event.at >= written[event.item] for event in events if event.item)


def test_a_tenth_of_the_tags_users_and_posts_get_far_more_than_their_share():
    site = Site(2000)
    users, _, items, _, _ = zip(*site.events(40_000), strict=True)
    for mentions in [tag for post in site.posts() for tag in post["tags"]], users, items:
        counts = sorted(Counter(mentions).values(), reverse=True)
        assert sum(counts[: len(counts) // 10]) > 0.35 * len(mentions)
