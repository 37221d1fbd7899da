"""The Gibbs sampler beside tomotopy's LDA, on the same words with the same priors.

python -m benchmarks.sampler POSTS.jsonl[.xz]
"""

import argparse
import json
import lzma
import time
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np

from core.jit import Array
from core.models.topics.chain import GibbsChain, log_evidence
from core.models.topics.cluster import Threads
from core.models.topics.documents import Documents
from core.models.topics.sampler import Corpus, Shape
from core.models.topics.tokens import ALPHA, PRIORS, WORD
from core.text.markup import prose
from core.text.tokens import HASH_SHIFT, NUMBER, PAUSE, STOP
from core.text.words import Text

MAX_WORDS = 400
TURN = 10
"""The samplers take turns of this many sweeps, so that a busy spell slows all of them."""


def read_documents(path: Path) -> Documents:
    """Posts in JSON Lines, plain or xz, oldest first. Words, tags and users are numbered as they first appear."""
    word_ids: dict[int, int] = {}
    tag_ids: dict[str, int] = {}
    user_ids: dict[str | None, int] = {None: 0}
    words, tags, authors = [], [], []
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as lines:
        for post in map(json.loads, lines):
            tokens = Text(post.get("title") or "", prose(post.get("body") or "")).tokens
            stems = tokens[tokens & (PAUSE | STOP | NUMBER) == 0][:MAX_WORDS] >> HASH_SHIFT
            words.append([word_ids.setdefault(stem, len(word_ids)) for stem in stems.tolist()])
            tags.append([tag_ids.setdefault(tag, len(tag_ids)) for tag in post.get("tags") or ()])
            authors.append(user_ids.setdefault(post.get("author"), len(user_ids)))

    def columns(rows: list[list[int]]) -> tuple[Array, Array]:
        return np.array([len(row) for row in rows]), np.fromiter(chain.from_iterable(rows), np.int32)

    taggers = np.repeat(authors, [len(row) for row in tags])
    users = [[author] if author else [] for author in authors]
    return Documents(np.arange(len(words)), *columns(words), *columns(tags), taggers, *columns(users))


def log_likelihood(corpus: Corpus, z: Array, topics: int) -> float:
    """log P(w, z) per token."""
    lengths = np.diff(corpus.bounds)
    n_dk, n_kv = np.zeros((len(lengths), topics), np.int32), np.zeros((topics, corpus.rows.max() + 1), np.int32)
    np.add.at(n_dk, (np.repeat(np.arange(len(lengths)), lengths), z), 1)
    np.add.at(n_kv, (z, corpus.rows), 1)
    return (log_evidence(n_dk, ALPHA) + log_evidence(n_kv, PRIORS[WORD])) / len(z)


def seconds(sweep: Callable[[], None]) -> float:
    start = time.perf_counter()
    for _ in range(TURN):
        sweep()
    return (time.perf_counter() - start) / TURN


def compare(corpus: Corpus, topics: int, sweeps: int) -> str:
    import tomotopy

    peer = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=PRIORS[WORD], seed=1)
    peer.optim_interval = 0
    for words in np.split(corpus.rows, corpus.bounds[1:-1]):
        peer.add_doc([str(word) for word in words.tolist()])
    peer.train(0, workers=1)

    shape = Shape(topics, ALPHA, (int(corpus.rows.max()) + 1, 0, 0), PRIORS)
    with Threads(1) as thread, Threads(2) as threads:
        one, two = GibbsChain(shape, corpus, thread, 1), GibbsChain(shape, corpus, threads, 1)
        turns = []
        for _ in range(sweeps // TURN):
            start = time.perf_counter()
            peer.train(TURN, workers=1)
            turns.append([(time.perf_counter() - start) / TURN, seconds(one.sweep), seconds(two.sweep)])
    theirs, ours, threaded = len(corpus.rows) / np.median(turns, axis=0) / 1e6
    assignments = np.concatenate([document.topics for document in peer.docs]), one.topics, two.topics
    reference, *found = (log_likelihood(corpus, z, topics) for z in assignments)
    gaps = " | ".join(f"{(value - reference) / -reference:+.2%}" for value in found)
    return (
        f"| {topics} | {theirs:.1f} | {ours:.1f} | {ours / theirs:.2f}× | {threaded / ours:.2f}× "
        f"| {reference:.3f} | {gaps} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", type=Path)
    parser.add_argument("--topics", type=int, nargs="+", default=[32, 128, 512])
    parser.add_argument("--sweeps", type=int, default=200)
    options = parser.parse_args()

    documents = read_documents(options.posts)
    corpus = Corpus(np.unique(np.cumsum([0, *documents.word_counts])), documents.words.astype(np.uint32))
    print(f"{len(corpus.rows):,} tokens, {options.sweeps} sweeps. Speeds are in millions of tokens a second.\n")
    print("| K | tomotopy | Tagloom | ratio | two threads | tomotopy's log-likelihood | ours | ours, two threads |")
    print("|---" * 8 + "|")
    for topics in options.topics:
        print(compare(corpus, topics, max(options.sweeps, TURN)), flush=True)


if __name__ == "__main__":
    main()
