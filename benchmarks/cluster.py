"""What a Dask cluster does for a retrain.

    python -m benchmarks.cluster [POSTS] [--workers 1 2 4]

A site is made up by `benchmarks.sites`, with 20 events a post. `tagloom train --force` then runs on the trainer's own
threads, and on clusters of one-thread workers on this machine. The share that is spread is the workers' part of the CPU
time that they and the trainer use. The bytes are all that crossed the loopback interface meanwhile, so whatever goes
between the trainer and a worker by way of the scheduler counts twice.

It needs the `dask` extra, Linux and a quiet machine.
"""

import argparse
import resource
import time
from collections.abc import Sequence
from typing import NamedTuple

import psutil
from distributed import Client, LocalCluster

from benchmarks.client import HOST
from benchmarks.report import print_table
from benchmarks.servers import Installation, compile_kernels, installed
from benchmarks.sites import Site
from core.warming import warm_up


class Costs(NamedTuple):
    seconds: float
    trainer: float  # this and the next two are CPU seconds
    workers: float
    scheduler: float  # it runs in this process
    sent: float  # bytes


def retrain(site: Installation, workers: Sequence[psutil.Process] = ()) -> Costs:
    def so_far() -> Costs:
        return Costs(
            time.perf_counter(),
            sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]),
            sum(sum(worker.cpu_times()[:2]) for worker in workers),
            time.process_time(),
            psutil.net_io_counters(pernic=True)["lo"].bytes_sent,
        )

    before = so_far()
    site.run("train", "--force")
    return Costs(*(end - start for start, end in zip(before, so_far(), strict=True)))


def retrain_on_cluster(site: Installation, size: int) -> Costs:
    loopback = {"host": HOST, "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": f"{HOST}:0"}}
    with LocalCluster(n_workers=size, threads_per_worker=1, memory_limit=0, **loopback) as cluster:
        with Client(cluster) as client:
            client.run(warm_up)  # a cluster's workers outlive a retrain, and have loaded their kernels
        workers = [psutil.Process(worker.pid) for worker in cluster.workers.values()]
        return retrain(Installation(site.folder, dask_scheduler=cluster.scheduler_address), workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("posts", type=int, nargs="?", default=10_000)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--compiled", action="store_true", help="skip the small first run that compiles the kernels")
    options = parser.parse_args()

    if not options.compiled:
        compile_kernels()
    with installed() as site:
        files = site.folder / "files"
        Site(options.posts).write(files, 20 * options.posts)
        site.run("import", "--no-train", files / "posts.jsonl", files / "events.csv")
        alone = retrain(site)
        results = {"none": alone} | {str(size): retrain_on_cluster(site, size) for size in options.workers}
    header = ["Dask workers", "time", "to no cluster", "trainer's CPU", "workers'", "scheduler's", "spread", "sent"]
    print_table(header, ([name, *_figures(costs, alone)] for name, costs in results.items()))


def _figures(costs: Costs, alone: Costs) -> list[str]:
    cpu = [f"{seconds:.1f} s" for seconds in (costs.trainer, costs.workers, costs.scheduler)]
    spread = f"{costs.workers / (costs.workers + costs.trainer):.0%}"
    return [
        f"{costs.seconds:.1f} s",
        f"{costs.seconds / alone.seconds:.2f}×",
        *cpu,
        spread,
        f"{costs.sent / 1e6:,.0f} MB",
    ]


if __name__ == "__main__":
    main()
