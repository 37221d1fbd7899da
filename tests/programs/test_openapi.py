import os
import subprocess
import sys
from pathlib import Path

from app.store import Store
from tests.app.sample import populate
from tests.servers import ADMIN_KEY


def test_schemathesis_finds_nothing(serve, tmp_path):
    server = serve(wait=False, access_log=False, job_lease=3600)
    with Store.open(server.settings) as store:  # behind this job, those that schemathesis asks for never start
        store.jobs.request()
        store.jobs.claim(lease=3600)
    server.wait()
    populate(server)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        f"--config-file={Path(__file__).with_name('schemathesis.toml')}",
        "run",
        f"{server.url}/openapi.json",
        f"--header=Authorization: Bearer {ADMIN_KEY}",
        "--checks=all",
        "--phases=examples,coverage,fuzzing",
        "--max-examples=10",
        "--seed=1",
        "--suppress-health-check=all",
    ]
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
