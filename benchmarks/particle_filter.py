"""How much of a full retrain's gain the particle filter gets.

    python -m benchmarks.particle_filter POSTS.jsonl[.xz]

Train on the oldest 60% of the posts, stream the next 30% one at a time, and test on the last 10%. Perplexity is by
completion: a test post's even words are folded in, and its odd words predicted.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.sampler import read_documents
from core.models.topics.documents import Documents
from core.models.topics.model import TopicModel
from core.models.topics.selection import tag_accuracy
from core.models.topics.tokens import WORD
from core.models.topics.training import default_topics, train


def perplexity(model: TopicModel, test: Documents, vocabulary: int) -> float:
    """Over the words numbered below `vocabulary`."""
    logs = []
    for words, tags, _ in test.each():
        theta, hidden = model.fold_in(words[::2], tags[:0], 0), words[1::2]
        logs.append(np.log(model.counts.predict(WORD, theta, hidden[hidden < vocabulary])))
    return float(np.exp(-np.concatenate(logs).mean(dtype=np.float64)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    documents = read_documents(options.posts)
    total = len(documents.items)
    first, last = int(0.6 * total), int(0.9 * total)
    early, seen, test = documents.between(0, first), documents.between(0, last), documents.between(last, total)
    frozen, streamed, retrained = (
        train(part, topics=default_topics(last), seed=options.seed) for part in (early, early, seen)
    )
    times = []
    for position in range(first, last):
        post = documents.between(position, position + 1)
        start = time.perf_counter()
        streamed.update(post, position)
        times.append(time.perf_counter() - start)

    # Perplexities compare only over one vocabulary, so the frozen model gives later words their prior.
    old_words, all_words = int(early.words.max()) + 1, int(seen.words.max()) + 1
    frozen.counts.grow(0, np.array([all_words, 0, 0]))
    models = frozen, streamed, retrained
    rows = {
        "perplexity": [perplexity(model, test, all_words) for model in models],
        "perplexity, words of the first 60% only": [perplexity(model, test, old_words) for model in models],
        "tag nDCG@5": [tag_accuracy(model, test) for model in models],
    }
    print(f"K = {frozen.count}. The median post took {np.median(times) * 1e6:.0f} µs to learn.\n")
    print("| | frozen | streamed | retrained | gap recovered |\n" + "|---" * 5 + "|")
    for name, (before, after, best) in rows.items():
        print(f"| {name} | {before:.4g} | {after:.4g} | {best:.4g} | {(before - after) / (before - best):.0%} |")


if __name__ == "__main__":
    main()
