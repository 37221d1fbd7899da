"""Importing a folder again hides what is gone from it, and nothing else."""

import shutil

import pytest
from typer.testing import CliRunner

from app.cli import cli
from app.schemas import ItemIn, ItemPatch
from app.store import Store
from app.store.tables import commits, items
from tests.app.importers.helpers import import_into
from tests.app.importers.test_loading import exported, position, public

POSTS = {"posts/rye", "posts/salt", "posts/spelt", "notes/oven"}


def page(title, *lines):
    return "\n".join(["---", f"title: {title}", "date: 2024-05-17", *lines, "---", f"All about {title}."])


@pytest.fixture
def hugo(write):
    def hugo(name, ids, url="https://example.com/"):
        for id in ids:
            write(f"{name}/content/{id}.md", page(id))
        return write(f"{name}/hugo.toml", f'baseURL = "{url}"').parent

    return hugo


@pytest.fixture
def blog(hugo, store):
    import_into(store, blog := hugo("blog", POSTS))
    return blog


@pytest.fixture
def database_url():
    """The queries run on both databases in the first test, and the rest is the same for either."""
    return


def as_before_sources(store):
    """Leaves the rows as the first release wrote them, once they are migrated."""
    unknown = dict.fromkeys(["url", "source_root", "source_path", "source_site", "written_by", "hidden_by"])
    head = position(store)
    with store.database.write() as connection:
        connection.execute(items.update().values(unknown))
        connection.execute(commits.delete().where(commits.c.position < head))


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_what_is_gone_is_hidden_until_it_returns(kind, request, make_settings, hugo):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgres" else None
    with Store.open(make_settings(database_url=url)) as store:
        import_into(store, blog := hugo("blog", POSTS))
        blog = blog.rename(blog.with_name("moved"))
        (blog / "content/posts/rye.md").rename(blog / "content/posts/rye-bread.md")
        (blog / "content/posts/salt.md").unlink()
        assert [import_into(store, blog)[0].withdrawn for _ in range(2)] == [2, 0]
        assert public(store) == {"posts/rye-bread", "posts/spelt", "notes/oven"}
        import_into(store, hugo("moved", ["posts/salt"]))
        assert public(store) == {"posts/rye-bread", "posts/salt", "posts/spelt", "notes/oven"}


def test_only_what_is_below_the_named_path_is_hidden(store, blog):
    for id in "posts/rye", "notes/oven":
        (blog / f"content/{id}.md").unlink()
    import_into(store, blog / "content/posts/salt.md")
    assert public(store) == POSTS
    import_into(store, blog / "content/posts")
    assert public(store) == POSTS - {"posts/rye"}


def test_other_sources_and_the_api_are_left_alone(store, blog, hugo, write):
    store.put_items([ItemIn(id="posts/sent"), ItemIn(id="posts/rye", title="Written anew")])
    import_into(store, hugo("other", ["posts/bike", "posts/salt"]), write("blog/rows.csv", "id,title\nrow,Row\n"))
    for id in "posts/rye", "posts/salt":
        (blog / f"content/{id}.md").unlink()
    import_into(store, blog)
    assert public(store) == POSTS | {"posts/sent", "posts/bike", "row"}


def test_a_copy_of_a_few_posts_is_another_source(store, blog, hugo):
    import_into(store, hugo("trial", ["posts/rye"]))
    assert public(store) == POSTS


def test_sites_that_take_turns_at_one_root_stay_apart(store, blog, hugo):
    shutil.rmtree(blog)
    import_into(store, hugo("blog", ["posts/bike"], url="https://example.org/"))
    assert public(store) == POSTS | {"posts/bike"}


def test_a_site_with_a_new_address_is_the_same_source(store, blog, hugo):
    (blog / "content/posts/rye.md").unlink()
    import_into(store, hugo("blog", [], url="https://example.org/"))
    assert public(store) == POSTS - {"posts/rye"}


def test_a_second_checkout_changes_nothing_and_is_followed_after_an_export(store, blog, write, make_settings, tmp_path):
    before = position(store)
    second = shutil.copytree(blog, tmp_path / "second")
    assert import_into(store, second)[0].changed == 0
    assert position(store) == before
    with Store.open(make_settings(data_dir=tmp_path / "copy")) as copy:
        import_into(copy, write("site.jsonl", exported(store)))
        (second / "content/posts/rye.md").unlink()
        import_into(copy, second)
        assert public(copy) == POSTS - {"posts/rye"}


def test_naming_a_subfolder_of_notes_leaves_no_doubles_and_hides_nothing_above(store, write):
    notes = [write(f"notes/{name}.md", f"About {name}") for name in ("top", "sub/one", "sub/two")]
    import_into(store, notes[0].parent)
    import_into(store, notes[1].parent)
    assert public(store) == {"top", "one", "two"}


def test_a_folder_with_no_posts_is_refused(store, blog):
    for file in list(blog.rglob("*.md")):
        file.unlink()
    assert import_into(store, blog)[1] == [f"{blog}: the folder holds no posts, so none was taken to be gone"]
    assert public(store) == POSTS


def test_a_broken_file_keeps_its_post_unless_it_may_have_been_meant_to_hide_it(store, blog, write):
    write("blog/content/posts/rye.md", page("[broken"))
    write("blog/content/posts/salt.md", page("[broken", "draft: true"))
    assert import_into(store, blog)[0].problems == 2
    assert public(store) == POSTS - {"posts/salt"}


def test_an_import_never_shows_what_the_owner_hid(store, blog, write, make_settings, tmp_path):
    store.patch_item("posts/rye", ItemPatch(hidden=True))
    write("blog/content/posts/salt.md", page("Salt", "draft: true"))
    write("blog/content/posts/rye.md", page("Rye", "draft: true"))
    write("blog/content/posts/spelt.md", page("Spelt", "draft: true"))
    import_into(store, blog)
    store.patch_item("posts/salt", ItemPatch(hidden=True))
    store.patch_item("posts/spelt", ItemPatch(tags=["bread"]))
    with Store.open(make_settings(data_dir=tmp_path / "copy")) as copy:
        import_into(copy, write("site.jsonl", exported(store)))
        for name in "rye", "salt", "spelt":
            write(f"blog/content/posts/{name}.md", page(name))
        for each in store, copy:
            import_into(each, blog)
            assert public(each) == {"posts/spelt", "notes/oven"}


def test_rows_from_before_sources_are_put_right(store, hugo, write):
    blog = hugo("blog", ["posts/a", "posts/deleted", "posts/mine", "posts/trip/index", "posts/z"])
    import_into(store, blog)
    store.put_items([ItemIn(id="posts/trip/budget"), ItemIn(id="posts/sent"), ItemIn(id="posts/draft", hidden=True)])
    store.patch_item("posts/mine", ItemPatch(hidden=True))
    as_before_sources(store)

    write("blog/content/posts/trip/budget.md", page("Budget"))
    write("blog/content/posts/draft.md", page("Draft", "draft: true"))
    (blog / "content/posts/deleted.md").unlink()
    (blog / "content/posts/z.md").rename(blog / "content/posts/renamed.md")
    import_into(store, blog)
    assert public(store) == {"posts/a", "posts/trip", "posts/renamed", "posts/sent"}
    import_into(store, hugo("blog", ["posts/draft"]))
    assert public(store) == {"posts/a", "posts/trip", "posts/renamed", "posts/sent", "posts/draft"}


def test_a_post_that_the_first_release_hid_for_its_date_is_no_longer_hidden(store, hugo):
    store.put_item(ItemIn(id="posts/event", hidden=True, created_at=2e11))
    as_before_sources(store)
    import_into(store, hugo("blog", ["posts/event"]))
    assert public(store) == {"posts/event"}


def test_a_dry_run_lists_what_an_import_then_does(store, hugo, write):
    def run(*flags, **environment):
        environment = store.settings.environment() | environment
        result = CliRunner().invoke(cli, ["import", "--no-train", str(blog), *flags], env=environment)
        assert result.exit_code == 0, result.output
        return result.output.splitlines()

    blog = hugo("blog", POSTS)
    write("blog/content/posts/draft.md", page("Draft", "draft: true"))
    run("--dry-run", TAGLOOM_DATA_DIR=str(blog / "data"))
    assert not (blog / "data").exists()
    run()
    hugo("blog", ["posts/draft", "posts/new"])
    write("blog/content/posts/salt.md", page("Sea salt"))
    (blog / "content/posts/rye.md").unlink()

    before = exported(store)
    listed = [line.split()[:2] for line in run("--dry-run")[:4]]
    assert listed == [["hide", "posts/rye"], ["show", "posts/draft"], ["add", "posts/new"], ["change", "posts/salt"]]
    assert exported(store) == before
    assert [line.split()[:2] for line in run()[:2]] == listed[:2]
    assert public(store) == POSTS - {"posts/rye"} | {"posts/draft", "posts/new"}
