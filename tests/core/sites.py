"""Made-up sites for the engine's tests, and a slow, obvious account of what their changes come to."""

import random
from collections import Counter, defaultdict

from core.changes import Block, Deletion, Erasure, Event, Merge, Post, key
from core.engine import Engine
from core.text.tags import fold

DAY = 86400
SUBJECTS = {
    "baking": "flour oven dough yeast crust loaf knead starter crumb proof",
    "astronomy": "telescope planet orbit nebula comet eclipse galaxy lens meteor moon",
    "cycling": "pedal saddle chain gear helmet tyre climb sprint frame brake",
    "gardening": "soil seed compost bloom prune weed mulch root trowel sprout",
    "databases": "index query table join replica vacuum schema commit row shard",
    "sailing": "mast keel wind harbour knot rudder tide anchor deck tack",
}
FILLER = "today week idea story friend simple little great small long morning note"


def engine_of(*changes):
    engine = Engine()
    tell(engine, *changes)
    return engine


def tell(engine, *changes):
    engine.position += 1
    engine.apply((engine.position, change) for change in changes)
    while engine.backlog:
        engine.update()


def prose_about(subject, rng, words=25):
    return " ".join(rng.choices(SUBJECTS[subject].split() * 2 + FILLER.split(), k=words))


def blog(posts=240, readers=60, likes=12, seed=0, fresh=False):
    """Each reader keeps to one subject. If `fresh`, they like posts within days; otherwise long afterwards."""
    rng, subjects = random.Random(seed), list(SUBJECTS)
    about = [rng.choice(subjects) for _ in range(posts)]
    changes = [
        Post(
            f"p{i}",
            prose_about(s, rng, 4),
            prose_about(s, rng),
            f"author{i % 7}",
            [s, rng.choice(SUBJECTS[s].split()[:3])],
            i * DAY,
        )
        for i, s in enumerate(about)
    ]
    for reader in range(readers):
        own = [i for i, subject in enumerate(about) if subject == subjects[reader % len(subjects)]]
        for i in rng.sample(own, min(likes, len(own))):
            delay = rng.uniform(0.1, 2) if fresh else posts - i + rng.uniform(0, 100)
            changes.append(Event(f"reader{reader}", "like", f"p{i}", at=(i + delay) * DAY))
    return changes


def chaos(seed, length=150):
    """Every kind of change, on so few names and times that they keep colliding."""
    rng = random.Random(seed)
    spellings = ["jazz", "Jazz", "soul", "funk", "C++", "C#", "blues", "ＦＵＮＫ"]
    for _ in range(length):
        user, item, at = f"u{rng.randrange(6)}", f"i{rng.randrange(12)}", rng.randrange(30)
        tags, dice = rng.sample(spellings, rng.randrange(4)), rng.random()
        if dice < 0.25:
            body = prose_about(rng.choice(list(SUBJECTS)), rng, 8)
            yield Post(item, rng.choice(spellings), body, rng.choice([user, None]), tags, at, None, rng.random() < 0.2)
        elif dice < 0.92:
            kind = rng.choice(["tag", "tag", "tag", "untag", "view", "like", "dismiss", "search"])
            yield Event(
                user, kind, None if kind == "search" else item, tags if kind in ("tag", "untag", "search") else (), at
            )
        else:
            yield rng.choice(
                [
                    Deletion(key(item)),
                    Erasure(key(user)),
                    Merge(tags[:1], rng.choice(spellings)),
                    Block(tags, dice < 0.96),
                ]
            )


class Ledger:
    """Works everything out afresh from the list of changes."""

    def __init__(self, changes):
        self.posts, self.deleted, self.events, self.into, self.blocked = {}, set(), [], {}, set()
        for change in changes:
            match change:
                case Post():
                    self.posts[change.id] = change
                    self.deleted.discard(key(change.id))
                case Event():
                    self.events.append(change)
                case Deletion(gone):
                    self.posts = {id_: post for id_, post in self.posts.items() if key(id_) != gone}
                    self.events = [e for e in self.events if e.item is None or key(e.item) != gone]
                    self.deleted.add(gone)
                case Erasure(gone):
                    self.events = [e for e in self.events if key(e.user) != gone]
                    for post in list(self.posts.values()):
                        if post.author is not None and key(post.author) == gone:
                            self.posts[post.id] = post._replace(author=None, tags=())
                case Merge(tags, into):
                    sources = {fold(tag) for tag in tags}
                    target = fold(into) if self.root(into) in sources else self.root(into)
                    self.into = {tag: target if root in sources else root for tag, root in self.into.items()}
                    self.into |= dict.fromkeys(sources | {target}, target)
                case Block(tags, blocked):
                    roots = set(map(self.root, tags))
                    self.blocked = self.blocked | roots if blocked else self.blocked - roots

    def root(self, tag):
        return self.into.get(fold(tag), fold(tag))

    def visible(self):
        tagged = {e.item for e in self.events if e.kind == "tag" and e.item not in self.posts}
        return {p.id for p in self.posts.values() if not p.hidden} | {i for i in tagged if key(i) not in self.deleted}

    def taggings(self):
        """The live tags of each user on each visible item."""
        given = defaultdict(set)
        for event in sorted(self.events, key=lambda event: event.at):
            tags = set(map(self.root, event.tags))
            if event.kind == "tag":
                given[event.user, event.item] |= tags
            elif event.kind == "untag":
                given[event.user, event.item] -= tags
        for post in self.posts.values():
            given[post.author, post.id] |= set(map(self.root, post.tags))
        return {(user, item): tags for (user, item), tags in given.items() if item in self.visible()}

    def item_tags(self):
        return Counter((item, tag) for (_, item), tags in self.taggings().items() for tag in tags)

    def seen(self, user):
        return {e.item for e in self.events if e.user == user} | {p.id for p in self.posts.values() if p.author == user}
