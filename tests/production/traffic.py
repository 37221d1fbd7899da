"""Clients that keep a server busy while a test does something to it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Event


@contextmanager
def meanwhile(*steps, pause=0):
    """Call each step with 0, 1, 2... in a thread of its own until the block ends. A step's failure fails the block."""
    done = Event()

    def repeat(step):
        for number in count():
            step(number)
            if done.wait(pause):
                return

    with ThreadPoolExecutor(len(steps)) as pool:
        running = [pool.submit(repeat, step) for step in steps]
        try:
            yield lambda: not any(each.done() for each in running)
        finally:
            done.set()
    for each in running:
        each.result()


def uses(api, prefix):
    """On how many items each tag is, as the answering worker's engine knows it."""
    return {tag["tag"]: tag["count"] for tag in api.get("/v1/tags", prefix=prefix, n=200)["tags"]}
