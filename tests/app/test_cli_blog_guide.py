"""The guide to wiring Tagloom into a blog, run as it is written."""

import json
import os
import re
import subprocess
from pathlib import Path

from tests.servers import API_KEY, program

GUIDE = Path(__file__).parents[2] / "docs" / "blog.md"


def test_the_examples_work(serve):
    service = serve()
    script = "".join(re.findall(r"```sh\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL))
    program("curl")
    environment = {"PATH": os.environ["PATH"], "TAGLOOM_URL": service.url, "TAGLOOM_API_KEY": API_KEY}
    one_reply_a_line = script.replace("curl ", r"curl --write-out '\n' ")
    output = subprocess.run(["sh", "-ec", one_reply_a_line], env=environment, capture_output=True, check=True).stdout

    _, _, published, suggested, stored, related, recommended = map(json.loads, output.strip().splitlines())
    assert published["hidden"] is False
    assert suggested["tags"][0]["tag"] == "sourdough"
    assert stored == {"stored": 1}
    assert [item["id"] for item in related["items"]] == [item["id"] for item in recommended["items"]] == ["rye"]
    assert service.recommend("grace") == ["first-loaf"]
