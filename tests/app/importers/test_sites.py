"""Each generator's rules. `tests/programs/test_generators.py` has Hugo and Jekyll themselves check many more."""

import pytest

from app.importers import sources
from app.schemas import Origin
from tests.app.importers.helpers import MAY_17, found_in

POST = "---\ntitle: Salt\ndate: 2024-05-17\n---\nSeason early."


def post(*lines):
    return POST.replace("---\nSeason", "\n".join([*lines, "---\nSeason"]))


@pytest.fixture
def site(write):
    """Writes files, and gives their root."""

    def site(files):
        for name, content in files.items():
            write(name, content)
        return write(".keep", "").parent

    return site


def shown(path):
    found = found_in(path)
    assert found.problems == []
    return {item.id: item.url for item in found.items if not item.hidden}


def test_hugo_is_followed_from_any_of_its_folders_or_files(site, tmp_path):
    root = site(
        {
            "hugo.toml": 'baseURL = "https://example.com/"\n[[cascade]]\ndraft = true\ntarget = {path = "/posts/s*r"}',
            "content/posts/_index.md": POST,
            "content/posts/salt/index.md": post("slug: sea-salt"),
            "content/posts/sugar.md": POST,
            "archetypes/default.md": POST,
            "themes/a/exampleSite/content/b.md": POST,
        }
    )
    (tmp_path / "link").symlink_to(root / "content/posts")
    for path in root, root / "content/posts", root / "content/posts/salt/index.md", tmp_path / "link", root.parent:
        assert shown(path) == {"posts/salt": "https://example.com/posts/sea-salt/"}
    assert shown(root / "content/posts/sugar.md") == {}
    found = found_in(root / "content/posts")
    assert found.origins[0] == Origin(str(root), "content/posts/salt/index.md", "https://example.com/")
    assert found.folders == [Origin(str(root), "content/posts", "https://example.com/")]


def test_what_a_bundle_holds_is_retracted_under_the_ids_that_it_would_have(site):
    files = {"index.md": post("draft: true"), "notes.md": "# Notes", "staff.csv": "name,salary\nAda,90000\n"}
    root = site({"hugo.toml": ""} | {f"content/launch/{name}": content for name, content in files.items()})
    found = found_in(root)
    assert (found.item.id, found.item.hidden) == ("launch", True)
    assert found.unpublished == ["launch/notes", found_in(root / "content/launch/staff.csv").item.id]


def test_hugos_languages_and_attributes(site):
    config = "[languages.en]\ncontentDir = 'content/en'\n[languages.de]\ncontentDir = 'content/de'\nlocale = 'de-CH'"
    files = {"content/de/posts/salt/index.md": post("id: salt", "images: [a.png]"), "content/de/posts/salt/a.png": ""}
    german, english = found_in(site({"config.toml": config, "content/en/salt.md": post("id: salt")} | files)).items
    assert (german.id, german.language, german.url) == ("de/posts/salt", "de-CH", "/de/posts/salt/")
    assert german.attributes == {"section": "posts", "image": "/de/posts/salt/a.png"}
    assert (english.id, english.language, english.url) == ("salt", "en", "/salt/")


@pytest.mark.parametrize(
    ("section", "why"),
    [
        (post("cascade: {draft: true, target: {moon: full}}"), "a cascade's target cannot be evaluated"),
        (post("cascade: {draft: true"), "the front matter of its section cannot be read"),
    ],
)
def test_a_cascade_that_cannot_be_followed_hides_and_says_why(site, section, why):
    found = found_in(site({"hugo.toml": "", "content/a/_index.md": section, "content/a/b.md": POST}))
    assert found.item.hidden is True
    assert f"hidden: {why}" in found.notes


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("hugo.toml", "\nbaseURL = x\n", "hugo.toml:2: the site's configuration"),
        ("pelicanconf.py", "TIMEZONE = 'Mars'", "Mars"),
    ],
)
def test_a_site_whose_configuration_cannot_be_read_is_refused(site, name, content, cause):
    with pytest.raises(OSError, match=cause):
        found_in(site({name: content, "content/a.md": POST}))


def test_jekyll(site):
    defaults = "defaults:\n- scope: {path: _posts/a}\n  values: {published: no}"
    salt = "---\ntags: salt pepper\ncategory: basics\n---\nA{% comment %}B{% endcomment %}"
    root = site(
        {
            "_config.yml": f"timezone: Asia/Tokyo\nexclude: [old]\n{defaults}",
            "_posts/2024-05-17-sea-salt.md": salt,
            "_posts/a/2024-05-17-diary.md": POST,
            "_posts/undated.md": POST,
            "_drafts/sugar.html": "---\ntags:\n---\n<p>Later.</p>",
            "old/_posts/2020-01-01-old.md": POST,
            "_site/index.html": "<p>Built.</p>",
            "about.md": POST,
        }
    )
    assert shown(root) == shown(root / "_posts") == {"2024-05-17-sea-salt": "/basics/2024/05/17/sea-salt.html"}
    assert shown(root / "old/_posts") == {}
    found = found_in(root)
    item = found.items[1]
    assert (item.title, item.body, item.tags) == ("Sea Salt", "A", ["salt", "pepper"])
    assert item.created_at == MAY_17 - (9.5 + 9) * 3600
    assert found.unpublished == ["undated", "2020-01-01-old"]


@pytest.mark.parametrize("config", [{"_config.yml": ""}, {}], ids=["configured", "bare"])
def test_only_clashing_ids_get_longer(site, config):
    names = ["_drafts/2024-05-17-a.md", "food/_posts/2024-05-17-a.md", "tech/_posts/2024-05-17-a.md"]
    root = site(config | dict.fromkeys([*names, "tech/_posts/2024-05-17-b.md"], POST))
    assert [item.id for item in found_in(root).items] == [names[0], "2024-05-17-a", names[2], "2024-05-17-b"]


def test_jekylls_configuration_as_people_write_it(site):
    config = "---\ntimezone: Asia/Beijing\nlogo: {{ site.url }}\nonly: !ruby/regexp /a/\nbaseurl: /blog\n---\n"
    assert shown(site({"_config.yml": config, "_posts/2024-05-17-a.md": POST})) == {
        "2024-05-17-a": "/blog/2024/05/17/a.html"
    }


def test_jekylls_collections_are_read_when_named(site):
    config = "permalink: pretty\ncollections:\n  notes: {output: true}\n  staff: {}"
    root = site({"_config.yml": config} | dict.fromkeys(["_notes/a.md", "_staff/b.md", "_other/c.md"], POST))
    assert [shown(root / name) for name in ("_notes", "_staff", "_other")] == [{"a": "/notes/a/"}, {}, {}]


def test_hexo(site):
    config = "url: https://example.com/blog\ntimezone: Asia/Shanghai\nlanguage: zh-CN\nskip_render: _posts/raw/**"
    names = ["_posts/_parked.md", "_posts/_private/a.md", "_posts/raw/b.md", "_drafts/c.md", "about/index.md"]
    salt = "title: Salt\ndate: 2024-05-17 17:30:00\ntags: sea salt\n---\n"
    root = site({"_config.yml": config, "source/_posts/盐.md": salt} | {f"source/{name}": POST for name in names})
    assert shown(root) == {"盐": "https://example.com/blog/2024/05/17/%E7%9B%90/"}
    item = found_in(root / "source/_posts/盐.md").item
    assert (item.created_at, item.tags, item.language) == (MAY_17, ["sea salt"], "zh-CN")


OTHERS = {
    "Zola": (
        {
            "config.toml": 'base_url = "https://example.com"\nignored_content = ["*.old.md"]',
            "content/blog/2024-05-17-Sea Salt.md": POST,
            "content/blog/a.old.md": POST,
            "content/wip/_index.md": "+++\ndraft = true\n+++\n",
            "content/wip/deep/b.md": POST,
        },
        ["https://example.com/blog/sea-salt/"],
    ),
    "Eleventy": (
        {
            "eleventy.config.js": 'export const config = {dir: {input: "src"}};',
            ".eleventyignore": "# Mine\nsrc/private/\n",
            "src/blog/blog.11tydata.js": 'export default {tags: ["posts"], layout: "post.njk"};',
            "src/blog/salt.md": POST,
            "src/wip/wip.json": '{"draft": true, "title": "Unfinished"}',
            "src/staff/staff.11tydata.js": "export default {eleventyComputed: {permalink: data => false}};",
        }
        | dict.fromkeys(
            ["src/private/a.md", "src/wip/b.md", "src/staff/deep/c.md", "src/_includes/d.md", "e.md"], POST
        ),
        ["/blog/salt/"],
    ),
    "directory data alone": (
        {"wip/wip.json": '{"draft": true, "title": "Unfinished"}', "wip/a.md": POST, "b.md": post("url: /b/")},
        ["/b/"],
    ),
    "Pelican": (
        {
            "pelicanconf.py": "DEFAULT_METADATA = {'status': 'draft'}\nARTICLE_URL = '{date:%Y}/{slug}/'",
            "publishconf.py": "from pelicanconf import *\nSITEURL = 'https://example.com'",
            "content/a.md": "Title: Crème brûlée 海盐!\nDate: 2024-05-17\nStatus: published\n\nText",
            "content/b.md": "Title: Sugar\nDate: 2024-05-17\n\nText",
            "content/pages/c.md": "Title: About\nStatus: published\n\nText",
        },
        ["https://example.com/2024/creme-brulee-hai-yan/"],
    ),
    "Pelican, computed": ({"pelicanconf.py": "DEFAULT_METADATA = usual()", "content/a.md": POST}, []),
    "Astro": (
        {
            "astro.config.mjs": "export default defineConfig({site: 'https://example.com'});",
            "src/content.config.ts": "schema: z.object({draft: z.boolean().default(true)})",
            "src/pages/salt.md": post("draft: false"),
            "src/content/blog/a.md": POST,
            "src/content/blog/_b.md": post("draft: false"),
        },
        ["https://example.com/salt/"],
    ),
    "Docusaurus": (
        {
            "docusaurus.config.ts": "const config = {\n  url: 'https://example.com',\n  baseUrl: '/site/',\n};",
            "blog/2024-05-17-salt/index.md": POST,
            "blog/_partial.mdx": POST,
            "blog/a.md": post("unlisted: true"),
            "docs/01-start/02-pepper.md": POST,
        },
        ["https://example.com/site/blog/2024/05/17/salt", "https://example.com/site/docs/start/pepper"],
    ),
    "Obsidian": ({".obsidian/app.json": "{}", "a.md": post("publish: true", "url: /a"), "Diary.md": POST}, ["/a"]),
    "Quartz": (
        {
            "quartz.config.ts": 'ignorePatterns: ["private"]',
            "content/private/a.md": POST,
            "content/b.md": post("permalink: /b"),
        },
        ["/b"],
    ),
}


@pytest.mark.parametrize("generator", OTHERS)
def test_other_generators(site, generator):
    files, urls = OTHERS[generator]
    assert list(shown(site(files)).values()) == urls


@pytest.mark.parametrize(
    ("name", "config", "folder"),
    [
        ("hugo.toml", "contentDir = 'content/en'", "content/private"),
        ("_config.yml", "source_dir: source", "source/_old"),
    ],
)
def test_naming_a_folder_that_the_site_does_not_publish(site, name, config, folder):
    assert shown(site({name: config, f"{folder}/a.md": POST}) / folder) == {}


def test_encrypted_text_is_not_shown(site):
    locked = '{{% hugo-encryptor "key" %}}nutmeg{{% /hugo-encryptor %}}'
    root = site({"hugo/hugo.toml": "", "hugo/content/a.md": POST + locked})
    site({"hexo/_config.yml": "encrypt: {tags: [{name: diary}]}", "hexo/source/_posts/b.md": post("tags: diary")})
    assert [(item.body, item.hidden) for item in found_in(root).items] == [
        ("Season early.", True),
        ("Season early.", False),
    ]


def test_a_site_of_an_unknown_generator(site):
    files = {"package.json": '{"name": "blog"}', "data/staff.json": '[{"name": "Ada"}]'}
    assert list(shown(site(files | {"_posts/salt.md": POST, "_posts/_parked.md": POST}))) == ["salt"]


def test_a_vault_that_publishes_nothing_is_taken_as_public_without_its_comments(site):
    item = found_in(site({".obsidian/app.json": "{}", "Salt.md": "Season %%mine%%early. `%%`"})).item
    assert (item.hidden, item.body) == (False, "Season early. `%%`")


def test_a_folder_of_tables_in_a_sites_repository_is_not_part_of_the_site(site):
    root = site({"_config.yml": "", "_posts/2024-05-17-a.md": POST, "exports/posts.csv": "id,title\n7,Salt\n"})
    assert found_in(root / "exports").item.id == "7"


def test_a_site_is_surveyed_once_for_all_the_bundles_that_a_shell_names(site):
    root = site({"hugo.toml": "", "content/a/index.md": POST, "content/b/index.md": POST})
    assert len({source.site for source in sources.find([root / "content/a", root / "content/b/index.md"])}) == 1


def test_a_jekyll_site_that_has_lost_its_posts_does_not_offer_its_pages(site):
    assert shown(site({"_config.yml": "", "_posts/.keep": "", "about.md": POST})) == {}
