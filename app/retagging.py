"""Tags to add to a site's own files, and what follows when the owner takes one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.editing import PostFile, UnsafeError, changed_tags
from app.importers import records, sites
from app.importers.loading import locate
from app.importers.options import Options
from app.importers.reading import read
from app.importers.sites import data
from app.importers.sources import Source
from app.review import missing_tags
from app.schemas import MAX_TAGS, ItemIn, ItemPatch
from app.store import Store
from app.store.items import Item
from app.store.refusals import Refusal, refused_among
from core.changes import Post
from core.engine import Engine
from core.queries import Suggestion
from core.text.tags import fold


@dataclass(eq=False)
class SitePost:
    file: PostFile
    item: ItemIn
    """As its file has it."""
    stored: Item | None = None
    """As it was last imported, if it has been."""

    @property
    def id(self) -> str:
        return self.stored.post.id if self.stored else self.item.id

    @property
    def all_tags(self) -> list[str]:
        """With those of its categories that were imported as tags."""
        categories = set(map(fold, data.strings(self.item.attributes.get("category"))))
        stored = self.stored.post.tags if self.stored else ()
        return changed_tags(self.item.tags, [tag for tag in stored if fold(tag) in categories], {})


class Proposal(NamedTuple):
    post: SitePost
    suggestion: Suggestion
    replaces: str | None = None
    """The tag of the post's that has been merged into this one."""


def read_posts(
    store: Store, sources: Sequence[Source], options: Options, complain: Callable[[str], None]
) -> list[SitePost]:
    """The posts that are each a whole file."""
    posts = {}
    for source in sources:
        if source.suffix in sites.SUFFIXES and source.path.is_file():
            try:
                file = PostFile(source, options)  # first, so that any later change to the file is noticed
            except OSError as error:
                complain(f"{source.path}: the file cannot be read: {error.strerror}")
                continue
            for record in read(source, options):
                match record:
                    case records.Item(item, _, origin) if origin:
                        posts[origin.file] = SitePost(file, item)
                    case records.Problem(cause, place):
                        complain(f"{locate(source, place)}: {cause}")
    _find_stored(store, posts)
    return list(posts.values())


def propose_tags(store: Store, engine: Engine, posts: Sequence[SitePost], min_score: float) -> list[Proposal]:
    """The surest first."""
    with store.view() as view:
        refused = refused_among(view, (post.id for post in posts if post.stored))
    found = []
    for post in posts:
        item, stored = post.item, post.stored and post.stored.post
        now = Item(Post(post.id, item.title, item.body, item.author, post.all_tags, language=item.language))
        is_edited = not stored or (stored.title, stored.body) != (item.title, item.body)
        missing = missing_tags(engine, now, refused.get(post.id, []), min_score, is_edited)
        found += [(each.rank, Proposal(post, each.suggestion)) for each in missing]
    return [proposal for _, proposal in sorted(found, key=lambda pair: pair[0])]


def propose_respellings(store: Store, engine: Engine, posts: Sequence[SitePost]) -> Iterator[Proposal]:
    """Only what a merge says: a tag that is merely spelt another way more often stays."""
    with store.view() as view:
        vocabulary = view.vocabulary
    for post in posts:
        for tag in post.item.tags:
            is_merged = vocabulary.meaning(tag) != fold(tag)
            if (is_merged or fold(tag) in vocabulary.chosen) and (spelt := engine.spell([tag])[0]) != tag:
                yield Proposal(post, Suggestion(spelt, 1.0, False, ["by a merge"]), tag)


def edited(post: SitePost, proposals: Sequence[Proposal]) -> bytes:
    """What its file would hold, or an `UnsafeError`."""
    if len(changed_tags(post.all_tags, *_changes(proposals))) > MAX_TAGS:
        raise UnsafeError(f"a post may have at most {MAX_TAGS} tags")
    post.file.check_writable()
    return post.file.retagged(*_changes(proposals))


def accept(store: Store, post: SitePost, proposals: Sequence[Proposal]) -> None:
    """The store learns only the tags. The rest, and a post that is new to it, wait for an import with its options."""
    post.file.write(edited(post, proposals))
    post.item.tags = changed_tags(post.item.tags, *_changes(proposals))
    if post.stored:
        store.patch_item(post.id, ItemPatch(tags=post.all_tags))


def refuse(store: Store, proposal: Proposal) -> None:
    store.refusals.add([Refusal(proposal.post.id, [proposal.suggestion.tag])])


def _changes(proposals: Sequence[Proposal]) -> tuple[list[str], dict[str, str]]:
    added = [each.suggestion.tag for each in proposals if each.replaces is None]
    return added, {fold(each.replaces): each.suggestion.tag for each in proposals if each.replaces}


def _find_stored(store: Store, by_file: dict[str, SitePost]) -> None:
    """By its id or its file. An id alone may be another site's, so it needs the same title or text as well."""
    by_id = {post.item.id: post for post in by_file.values()}
    with store.view() as view:
        for stored in view.posts():
            namesake, origin = by_id.get(stored.post.id), stored.origin
            post = by_file.get(origin.file) if origin else None
            if post and (post is namesake or not (post.stored and post.stored.public)):
                post.stored = stored  # a file whose id has changed leaves a hidden post behind
            elif (
                namesake
                and not post
                and (stored.post.title == namesake.item.title or stored.post.body == namesake.item.body)
            ):
                namesake.stored = stored
