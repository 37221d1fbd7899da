"""The tables as queries see them. The migrations make them, and a test keeps the two alike.

Ids are indexed by `core.changes.key`, since a long id would not fit in a Postgres index entry.
"""

from collections.abc import Sequence

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

LABEL_BYTES = 128

metadata = MetaData()
RowKey = BigInteger().with_variant(Integer, "sqlite")  # spelt so, SQLite makes it the row id


def label(name: str) -> bytes:
    """The start of an id, by which listings sort. As bytes it sorts alike in every database and locale."""
    return name.encode()[:LABEL_BYTES]


def pack(tags: Sequence[str]) -> str:
    """Tags as they are stored: one to a line. A tidied tag has no line break in it."""
    return "\n".join(tags)


def unpack(tags: str) -> list[str]:
    return tags.split("\n") if tags else []


# One row. Every writer locks it first, which makes the order of positions the order of commits.
site = Table(
    "site",
    metadata,
    Column("name", Text, primary_key=True),  # random: keeps sites apart in a shared cache
    Column("position", BigInteger, nullable=False),
    Column("activity", BigInteger, nullable=False),  # a weighted count of all changes so far
    Column("model", Integer, nullable=False),  # 0 before any training
    Column("staged", Integer),  # the version about to take over
    Column("loading", Integer, nullable=False),  # how many workers are loading it
    Column("pinned", Integer),  # the version that the owner wants to go on serving
    Column("mark", BigInteger, nullable=False),  # that of the latest commit
    Column("next_held", Double),  # the time of the earliest post that is held
)

# Each position has a random mark. A database that was restored gives the lost positions out again, with other marks.
commits = Table(
    "commits",
    metadata,
    Column("position", RowKey, primary_key=True, autoincrement=False),
    Column("mark", BigInteger, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("key", RowKey, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("label", LargeBinary, nullable=False, index=True),
    info={"hashed": "key"},
)

items = Table(
    "items",
    metadata,
    Column("key", RowKey, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("label", LargeBinary, nullable=False, index=True),
    Column("position", BigInteger),  # null for a bookmark: an item that was tagged but never posted
    Column("ordinal", Integer),
    Column("author_key", BigInteger, index=True),
    Column("author", Text),
    Column("title", Text, nullable=False),
    Column("tags", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("url", Text),
    Column("hidden", Boolean, nullable=False),
    Column("held", Boolean, nullable=False),  # until its time comes
    Column("language", Text),
    Column("attributes", Text, nullable=False),  # JSON
    Column("source_root", Text),  # these three are an `Origin`
    Column("source_path", Text),
    Column("source_site", Text),
    Column("written_by", Text),
    Column("hidden_by", Text),
    Column("body", Text, nullable=False),  # late, so that SQLite can read the rest without it
    Column("tag_history", Text),  # JSON; nearly always null, which SQLite also reads without the body
    Index("ix_items_position", "position", "ordinal"),
    Index("ix_items_created_at", "created_at", "key"),
    Index("ix_items_held", "created_at", sqlite_where=text("held = 1"), postgresql_where=text("held")),
    info={"hashed": "key"},
)

events = Table(
    "events",
    metadata,
    Column("position", BigInteger, primary_key=True),
    Column("ordinal", Integer, primary_key=True),
    Column("user_key", BigInteger, nullable=False),
    Column("digest", BigInteger, nullable=False),  # the same for an event that is sent again
    Column("item_key", BigInteger, index=True),
    Column("user_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("item_id", Text),
    Column("tags", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("misdated", Boolean, nullable=False),  # `at` was far ahead of the clock, and counts as long ago
    Index("ix_events_identity", "user_key", "digest", unique=True),
    sqlite_with_rowid=False,
    info={"hashed": "user_key"},
)

# The changes that leave no row in `items` or `events`.
log = Table(
    "log",
    metadata,
    Column("kind", Text, primary_key=True),  # deletion, erasure, merge, block, or the undo that replaces a merge
    Column("key", BigInteger, primary_key=True),  # the item's or the user's; otherwise its position
    Column("position", BigInteger, nullable=False, index=True),
    Column("rule", JSON(none_as_null=True)),  # the fields of a merge or a block
    Column("at", Double, nullable=False),
)

# The tags that the owner never wants proposed for a post.
refusals = Table(
    "refusals",
    metadata,
    Column("item_key", BigInteger, primary_key=True),
    Column("tag_key", BigInteger, primary_key=True),  # of the folded tag
    Column("tag", Text, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("state", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("force", Boolean, nullable=False),
    Column("topics", JSON(none_as_null=True)),
    Column("progress", Double, nullable=False),
    Column("error", Text),
    Column("model", Integer),
    Column("scores", JSON(none_as_null=True)),
    Column("activity", BigInteger, nullable=False),  # the site's, when the job started
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("comparison", JSON(none_as_null=True)),
    Column("override", Text),
)

models = Table(
    "models",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),  # the id of the job that trained it
    Column("position", BigInteger, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("format", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("checksum", BigInteger, nullable=False),
    Column("layout", Text, nullable=False),
    Column("scores", JSON, nullable=False),
    Column("topics", Integer),
    Column("topics_chosen", Boolean, nullable=False),
)

# A model's snapshot, in pieces. Those that hold only zeros are left out.
chunks = Table(
    "chunks",
    metadata,
    Column("version", Integer, primary_key=True),
    Column("start", BigInteger, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# How much the site's features were used, on each day by UTC. It is no part of the log.
usage = Table(
    "usage",
    metadata,
    Column("day", Date, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("count", BigInteger, nullable=False),
)
