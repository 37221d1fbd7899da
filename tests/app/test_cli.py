"""The commands, run in this process. Training still has a process of its own."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from app import demo
from app.cli import cli
from app.settings import Settings
from app.store import Store

DRAFT = "---\ntitle: A slow Postgres query\ntags: [sql]\n---\nThe query plan showed that the table had no index."


def run(folder, *arguments, status=0, **variables):
    environment = {"TAGLOOM_DATA_DIR": str(folder), **variables}
    result = CliRunner().invoke(cli, list(map(str, arguments)), env=environment, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def state(folder):
    with Store.open(Settings(data_dir=folder, database_url=None)) as store, store.view() as view:
        return view.head


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    # Module fixtures are made before the one that clears a developer's own settings.
    output = run(folder, "import", *demo.FILES, TAGLOOM_DATABASE_URL="", TAGLOOM_DASK_SCHEDULER="").stdout
    assert "Items: 60 read, 60 new or changed" in output
    assert "Trained model 1." in output
    assert "Not compared. It is the site's first model." in output
    return folder


@pytest.fixture
def file(tmp_path):
    def file(name, content):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return file


def test_help_imports_nothing_heavy():
    script = "import sys, app.cli; app.cli.cli(['--help'], standalone_mode=False); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "evaluate" in output
    assert not {"numpy", "pydantic", "sqlalchemy", "fastapi", "rich"} & set(output.split())


def test_importing_again_neither_writes_nor_trains(trained):
    before = state(trained)
    assert "Nothing has changed." in run(trained, "import", *demo.FILES).stdout
    assert state(trained) == before


def test_a_bad_record_is_named_the_rest_are_stored_and_the_status_shows_it(tmp_path, file):
    posts = file("posts.csv", "Heading,date\nSalt,2024-05-17\nSugar,soon\n")
    result = run(tmp_path / "data", "import", posts, "--no-train", "--column", "title=Heading", status=1)
    assert f"{posts}:3: created_at: 'soon' is not a date" in result.stderr
    assert "Items: 1 read, 1 new or changed" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "variables", "status", "message"),
    [
        (["import", "missing.csv"], {}, 1, "missing.csv does not exist"),
        (["import", "."], {}, 1, "the folder holds no posts"),
        (["import", ".", "--column", "colour=red"], {}, 2, "is not FIELD=NAME"),
        *((["train", "--topics", n], {}, 2, "--topics: must be a number from 1 to 1024") for n in ("many", 0, 1025)),
        (["retag", ".", "--write", "--min-score", "nan"], {}, 2, "--min-score"),
        (["export"], {}, 1, "there is no site in"),
        (["export"], {"TAGLOOM_AUTO_RETRAIN": "perhaps"}, 1, "TAGLOOM_AUTO_RETRAIN: "),
        (["export"], {"TAGLOOM_DATABASE_URL": "nonsense"}, 1, "TAGLOOM_DATABASE_URL must look like"),
    ],
)
def test_mistakes_get_a_message(tmp_path, monkeypatch, arguments, variables, status, message):
    monkeypatch.chdir(tmp_path)
    assert message in run(tmp_path / "data", *arguments, status=status, **variables).stderr


def test_export_then_import_gives_the_same_export(trained, tmp_path):
    run(trained, "export", "--output", tmp_path / "site.jsonl")
    run(tmp_path / "copy", "import", tmp_path / "site.jsonl", "--no-train")
    result = run(tmp_path / "copy", "export")
    assert result.stdout_bytes == (tmp_path / "site.jsonl").read_bytes()
    assert "60 items" in result.stderr


def test_suggest(trained, file):
    drafts = file("draft.md", DRAFT), file("草稿.txt", "晚饭做了一道家常菜：五花肉加冰糖和生抽，小火炖到入味。")
    before = state(trained)
    english, chinese = json.loads(run(trained, "suggest", *drafts, "--json", "-n", 3).stdout)
    assert (english["path"], english["tags"][0]["tag"], len(english["tags"])) == (str(drafts[0]), "postgres", 3)
    assert "sql" not in [tag["tag"] for tag in english["tags"]]
    assert "家常菜" in [tag["tag"] for tag in chinese["tags"]]
    assert "postgres" in run(trained, "suggest", drafts[0]).stdout
    assert state(trained) == before


@pytest.mark.parametrize(
    ("marker", "draft", "named", "title"),
    [
        (None, "zebra.txt", "zebra.txt", ""),
        (None, "drafts/zebra.md", "drafts", ""),
        ("hugo.toml", "content/posts/zebra/index.md", "content/posts/zebra/index.md", ""),
        (".obsidian", "zebra.md", "zebra.md", "zebra"),
        ("_config.yml", "_posts/2024-05-17-zebra.md", "_posts", "Zebra"),
    ],
)
def test_a_drafts_file_name_counts_only_where_readers_see_it_as_the_title(
    trained, tmp_path, marker, draft, named, title
):
    if marker:
        (tmp_path / marker).touch()
    (tmp_path / draft).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / draft).write_text("---\ndate: 2024-05-17\n---\nThe query plan showed that the table had no index.")
    [answer] = json.loads(run(trained, "suggest", tmp_path / named, "--json", "-n", 200).stdout)
    assert answer["title"] == title
    assert ("zebra" in [tag["tag"].lower() for tag in answer["tags"]]) == bool(title)


def test_markup_and_escape_sequences_are_shown_as_text(tmp_path, file):
    post = {"id": 1, "title": "[red]Salt[/] \x1b[2J", "body": "Salt", "tags": ["[/b]:smile:\x1b]0;x\x07"]}
    run(tmp_path / "data", "import", file("a.jsonl", json.dumps(post)), "--no-train")
    output = run(tmp_path / "data", "suggest", file("b.jsonl", json.dumps(post | {"tags": []}))).stdout
    assert r"[red]Salt[/] \x1b[2J" in output
    assert r"[/b]:smile:\x1b]0;x\x07" in output
    assert "\x1b" not in output


def test_evaluate_scores_each_method_and_stores_nothing(trained):
    before = state(trained)
    tags = json.loads(run(trained, "evaluate", "--json").stdout)["tags"]
    assert tags["cases"] > 0
    assert {"blend", "tsm"} < set(tags["ndcg"])
    opening, *rest = run(trained, "evaluate").stdout.splitlines()
    assert f"top five held {tags['blend']['recall']:.0%} of the authors' tags" in opening
    assert f"only {tags['cases']} cases" in opening
    assert f"{tags['ndcg']['blend']:.3f}" in "".join(rest)
    assert state(trained) == before


def test_a_running_service_picks_up_an_import_and_a_new_model(serve, file):
    service = serve()
    folder = service.settings.data_dir
    run(folder, "import", file("salt.md", "---\ntitle: Salt\ntags: [seasoning]\n---\nSalt the water."), "--no-train")
    assert service.recommend("bob") == ["salt"]
    assert "Trained model 1." in run(folder, "train", "--topics", 2).stdout
    assert service.model() == 1


def test_the_demo_keeps_away_from_the_real_site(make_settings):
    real = make_settings(database_url="sqlite:///real.db", redis_url="unix:///real.sock")
    apart = demo.settings_beside(real)
    assert (apart.database_url, apart.redis_url) == (None, None)
    assert apart.data_dir != real.data_dir
