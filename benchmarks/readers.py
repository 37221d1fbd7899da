"""How fast each reader of `tagloom import` is, and whether its memory grows with the file.

    python -m benchmarks.readers [--records 100000] [FORMAT...]

Each made-up file is read, and not stored, by a fresh process: once with a tenth of the records, and once with all.
Times are CPU seconds. The ratio of the two peaks of resident memory is 1 for a reader that streams.
"""

import argparse
import json
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from app.importers import sources
from app.importers.options import Options
from app.importers.reading import read
from app.importers.records import Events, Item, Problem

TEXT = "A wet dough needs a hot oven and a patient baker. " * 10
DATE = "2024-05-17T09:30:00Z"
HUGO_POSTS = 2_000


class Format(NamedTuple):
    file: str
    start: str
    record: Callable[[int], str]
    end: str = ""
    separator: str = "\n"


def url(n: int) -> str:
    return f"https://example.com/{n}"


FORMATS = {
    "netscape": Format(
        "bookmarks.html",
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n",
        lambda n: f'<DT><A HREF="{url(n)}" ADD_DATE="1700000000" PRIVATE="0" TAGS="rye,t{n % 99}">Rye</A>\n<DD>{TEXT}',
        "</DL><p>",
    ),
    "pinboard": Format(
        "pinboard.json",
        "[",
        lambda n: json.dumps({"href": url(n), "description": "Rye", "extended": TEXT, "time": DATE, "shared": "yes"}),
        "]",
        ",\n",
    ),
    "pocket": Format("a.csv", "title,url,time_added,tags,status\n", lambda n: f"Rye,{url(n)},1700000000,a|b,unread"),
    "raindrop": Format(
        "a.csv", "id,title,note,url,folder,tags,created\n", lambda n: f'{n},Rye,{TEXT},{url(n)},Food,"a, b",{DATE}'
    ),
    "stack-exchange": Format(
        "Posts.xml",
        "<posts>\n",
        lambda n: (
            f'<row Id="{n}" PostTypeId="{n % 2 + 1}" ParentId="{n - 1}" OwnerUserId="{n % 999}" CreationDate="{DATE}" '
            f'Title="Rye" Body="{TEXT}" Tags="|a|b|" />'
        ),
        "</posts>",
    ),
    "json-feed": Format(
        "feed.json",
        '{"version": "https://jsonfeed.org/version/1.1", "items": [',
        lambda n: json.dumps({"id": n, "url": url(n), "title": "Rye", "content_text": TEXT, "date_published": DATE}),
        "]}",
        ",\n",
    ),
    "blogger": Format(
        "feed.atom",
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:b="http://schemas.google.com/blogger/2018">\n',
        lambda n: (
            f"<entry><id>{n}</id><b:type>POST</b:type><b:status>LIVE</b:status><title>Rye</title>"
            f"<published>{DATE}</published><category term='rye'/><content>{TEXT}</content></entry>"
        ),
        "</feed>",
    ),
    "wordpress": Format(
        "export.xml",
        '<rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="http://purl.org/rss/1.0/modules/content/">'
        "<channel>\n",
        lambda n: (
            f"<item><title>Rye</title><content:encoded><![CDATA[{TEXT}]]></content:encoded><wp:post_id>{n}</wp:post_id>"
            f"<wp:post_date_gmt>{DATE}</wp:post_date_gmt><wp:status>publish</wp:status></item>"
        ),
        "</channel></rss>",
    ),
}


def write_file(folder: Path, format: Format, count: int) -> Path:
    with (folder / format.file).open("w") as file:
        file.write(format.start)
        file.writelines((format.separator if n else "") + format.record(n) for n in range(count))
        file.write(format.end)
    return folder / format.file


def write_hugo_site(root: Path) -> Path:
    (root / "hugo.toml").write_text('[permalinks]\nposts = "/:year/:slug/"\n[[cascade]]\ntarget.path = "/notes/**"\n')
    for n in range(HUGO_POSTS):
        (bundle := root / f"content/posts/{n}").mkdir(parents=True)
        (bundle / "index.md").write_text(f"---\ntitle: Rye {n}\ndate: {DATE}\ntags: [a, b]\n---\n{TEXT * 10}")
    return root


def measure(path: Path, expected: int) -> tuple[float, float]:
    """CPU seconds, and the peak of resident memory in MB."""
    start, count = time.process_time(), 0
    for source in sources.find([path]):
        for record in read(source, Options()):
            if isinstance(record, Problem):
                raise ValueError(record.cause)
            count += len(record.events) if isinstance(record, Events) else isinstance(record, Item)
    if count != expected:
        raise ValueError(f"{count} of {expected} records were read")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("formats", nargs="*", default=[*FORMATS, "hugo"], help=f"{', '.join(FORMATS)} or hugo")
    parser.add_argument("--records", type=int, default=100_000)
    options = parser.parse_args()

    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh, TemporaryDirectory() as name:
        for format in options.formats:
            if format == "hugo":
                seconds, _ = fresh.submit(measure, write_hugo_site(Path(name)), HUGO_POSTS).result()
                print(f"{format:15} {HUGO_POSTS:9,} posts   {seconds:5.1f} s")
                continue
            (_, small), (seconds, large) = (
                fresh.submit(measure, write_file(Path(name), FORMATS[format], count), count).result()
                for count in (options.records // 10, options.records)
            )
            print(f"{format:15} {options.records:9,} records {seconds:5.1f} s  {large:4.0f} MB  × {large / small:.2f}")


if __name__ == "__main__":
    main()
