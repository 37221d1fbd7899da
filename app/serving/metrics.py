"""Prometheus metrics. Several workers keep theirs in files, which whichever is asked adds up."""

import os
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

_OWN = CollectorRegistry()

LATENCY = Histogram(
    "tagloom_request_duration_seconds",
    "Time taken to answer requests.",
    ["method", "route", "status"],
    buckets=[0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    registry=_OWN,
)
_CACHE = Counter("tagloom_cache_requests", "Look-ups of recommendation lists.", ["result"], registry=_OWN)
CACHE_HITS, CACHE_MISSES = _CACHE.labels("hit"), _CACHE.labels("miss")


def _worst(name: str, meaning: str) -> Gauge:
    return Gauge(name, f"{meaning} The highest of any worker.", multiprocess_mode="livemax", registry=_OWN)


CACHE_DOWN = _worst("tagloom_cache_down", "1 while Redis is being bypassed.")
LOG_LAG = _worst("tagloom_log_lag", "Transactions that are stored but not yet applied.")
BACKLOG = _worst("tagloom_topic_backlog", "Items that the topic model has yet to absorb.")
MODEL_AGE = _worst("tagloom_model_age_seconds", "Time since the serving model was trained, or 0 if there is none.")
MODEL_VERSION = _worst("tagloom_model_version", "The serving model, or 0 if there is none.")


def exposition() -> bytes:
    folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
    if folder is None:
        return generate_latest(_OWN)
    for file in Path(folder).glob("gauge_live*.db"):
        pid = int(file.stem.rpartition("_")[2])
        try:
            os.kill(pid, 0)
        except OSError:
            multiprocess.mark_process_dead(pid)
    everyone = CollectorRegistry()
    multiprocess.MultiProcessCollector(everyone)
    return generate_latest(everyone)
