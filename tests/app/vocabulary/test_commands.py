import json
from functools import partial

from app.schemas import ItemIn
from app.store import Store
from tests.app.test_cli import run


def test_tags_proposes_merges_lists_and_undoes(make_settings):
    settings = make_settings()
    with Store.open(settings) as store:
        store.put_items([ItemIn(id=id, tags=[tag]) for id, tag in enumerate(["data access"] * 2 + ["data-access"])])
        store.block_tags(["spam"])
    tags = partial(run, settings.data_dir, "tags")
    merge = partial(tags, "merge", "data-access", "--into")

    proposals = tags().stdout
    assert "2 tags, with 1 likely duplicate." in proposals
    assert "Used once (1): data-access" in proposals
    assert "It touches 1 post, and leaves data access on 3." in merge("data access", "--dry-run").stdout
    assert "--blocked" in merge("spam", status=1).stderr
    assert "blank" in merge(" ", status=2).stderr
    assert tags("merges").stdout == "No tags are merged.\n"

    id = json.loads(merge("data access", "--json").stdout)["id"]
    assert json.loads(tags("--json").stdout) == {"duplicates": [], "used_once": []}
    assert "data-access" in tags("merges").stdout
    assert tags("undo", id).stdout == "Undid the merge of data-access into data access.\n"
    assert tags().stdout == proposals
    assert f"There is no merge {id}." in tags("undo", id, status=1).stderr
