"""What the routes give, for the OpenAPI document."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from app.store.jobs import Reason, State
from app.vocabulary import duplicates
from core.changes import EventKind

Version = Annotated[int, Field(description="The version of the model that answered, or 0 before any training.")]
Next = Annotated[str | None, Field(description="The `cursor` of the next page, if there may be one.", examples=[None])]
ItemId = Annotated[str, Field(examples=["first-loaf"])]
UserId = Annotated[str, Field(examples=["ada"])]
Title = Annotated[str, Field(examples=["My first sourdough loaf"])]
Url = Annotated[str | None, Field(examples=["https://example.com/first-loaf"])]
Tag = Annotated[str, Field(examples=["sourdough"])]
Score = Annotated[float, Field(examples=[0.82])]
Scores = Annotated[
    dict[str, Any],
    Field(
        description="For each task, the accuracy of each method and baseline on the site's own latest history.",
        examples=[{"tags": {"cases": 240, "ndcg": {"blend": 0.61, "tsm": 0.39}}}],
    ),
]


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Suggestion(Reply):
    tag: Tag
    score: Score
    new: bool = Field(description="Whether the site has never used the tag.", examples=[False])
    reasons: list[str] = Field(examples=[["in the title", "on 7 similar posts"]])


class Suggestions(Reply):
    tags: list[Suggestion]
    model: Version


class Recommendation(Reply):
    id: ItemId
    title: Title
    url: Url
    score: Score
    reasons: list[str] = Field(examples=[["because you tagged Rye sourdough"]])
    # These are there only with `details=true`.
    author: UserId | None = None
    created_at: datetime | None = None
    tags: list[Tag] = []
    language: str | None = None
    attributes: dict[str, str | list[str]] = {}


class Recommendations(Reply):
    items: list[Recommendation]
    next: Next
    model: Version


class SimilarItems(Reply):
    items: list[Recommendation]


class ScoredUser(Reply):
    id: UserId
    score: Score


class ScoredUsers(Reply):
    users: list[ScoredUser]


class ScoredTag(Reply):
    tag: Tag
    score: Score


class ScoredTags(Reply):
    tags: list[ScoredTag]


class Source(Reply):
    root: str = Field(description="The site's or folder's place at its last import.", examples=["/home/ada/blog"])
    path: str = Field(description="The file, below the root.", examples=["content/posts/first-loaf.md"])
    site: str = Field(description="What the site calls itself, if anything.", examples=["https://example.com/"])


class ItemSummary(Reply):
    id: ItemId
    title: Title
    author: UserId | None
    tags: list[Tag]
    created_at: datetime
    url: Url
    hidden: bool = Field(examples=[False])
    held: bool = Field(description="Whether it is kept from readers until its `created_at`.", examples=[False])
    language: str | None = Field(examples=["en"])
    attributes: dict[str, str | list[str]] = Field(examples=[{"category": ["Recipes"]}])
    source: Source | None = Field(description="The file that it was imported from, if it is one file's whole.")


class Item(ItemSummary):
    body: str = Field(examples=["The starter took a week, and the **crumb** was worth it."])


class StoredItem(Reply):
    item: Item
    suggested_tags: list[Suggestion]


class ItemPage(Reply):
    items: list[ItemSummary]
    next: Next


class Stored(Reply):
    stored: int = Field(examples=[1])


class PastEvent(Reply):
    kind: EventKind
    item: ItemId | None
    title: Title | None = Field(description="The item's, if it has one.")
    hidden: bool = Field(description="Whether the item is hidden or held, and so not for readers.", examples=[False])
    tags: list[Tag]
    at: datetime


class UserSummary(Reply):
    id: UserId


class User(UserSummary):
    posts: list[Item]
    events: list[PastEvent]


class UserPage(Reply):
    users: list[UserSummary]
    next: Next


class TagCount(Reply):
    tag: Tag
    count: int = Field(examples=[42])


class TagPage(Reply):
    tags: list[TagCount]
    next: Next


class TagList(Reply):
    tags: list[Tag]


class TagState(Reply):
    tag: Tag
    count: int = Field(description="Visible items with the tag that it means.", examples=[12])
    known: bool = Field(description="False unless a visible item has it, it is blocked, or it is part of a merge.")
    blocked: bool = Field(examples=[False])
    merged_into: Tag | None = Field(examples=[None])


class Duplicate(Reply):
    tag: Tag = Field(examples=["sour dough"])
    count: int = Field(examples=[2])
    into: Tag
    into_count: int = Field(examples=[12])
    reason: duplicates.Reason


class Duplicates(Reply):
    duplicates: list[Duplicate]
    used_once: list[Tag]


class BlockChanges(Reply):
    hides: list[Tag] = Field(description="Tags that come to be blocked.", examples=[[]])
    unblocks: list[Tag] = Field(description="Tags whose block is lifted.", examples=[[]])


class MergePreview(BlockChanges, TagList):
    into: Tag
    posts: int = Field(description="Visible items whose tags it changes.", examples=[2])
    sources: list[TagState] = Field(description="Each of `tags`, before the merge.")
    target: TagState = Field(description="`into`, before the merge.")
    result: TagState = Field(description="The merged tag, afterwards.")


class Merged(MergePreview):
    id: int = Field(examples=[41])


class Merge(TagList):
    id: int = Field(examples=[41])
    into: Tag
    blocked: bool | None = Field(description="As the request gave it.", examples=[None])
    posts: int | None = Field(description="How many it touched, if that was recorded.", examples=[2])
    created_at: datetime


class MergePage(Reply):
    merges: list[Merge]
    next: Next


class Undone(BlockChanges, Merge):
    pass


class Topic(Reply):
    id: int
    share: float = Field(examples=[0.07])
    words: list[str] = Field(examples=[["dough", "starter", "oven"]])
    tags: list[Tag]
    users: list[UserId]


class TopicPage(Reply):
    topics: list[Topic]
    next: Next


class Comparison(Reply):
    verdict: Literal["better", "same", "worse", "not compared"]
    reason: str = Field(examples=["It is the site's first model."])
    tasks: dict[str, dict[str, Any]] = Field(
        description="Both models' scores on each task that was compared.", examples=[{}]
    )


class Job(Reply):
    id: int = Field(examples=[3])
    state: State
    reason: Reason = Field(description="What started it.")
    progress: float = Field(ge=0, le=1)
    error: str | None = Field(description="Why it failed or was rejected.", examples=[None])
    model: int | None = Field(description="The version that it made.", examples=[None])
    scores: Scores | None
    comparison: Comparison | None = Field(description="With the model that was serving. Null until the job ends.")
    override: str | None = Field(description="Why it replaced a pinned version, if it did.", examples=[None])
    created_at: datetime


class Jobs(Reply):
    jobs: list[Job]


class Model(Reply):
    version: int = Field(examples=[3])
    active: bool
    pinned: bool = Field(description="Automatic retraining waits while it is.", examples=[False])
    pruned_next: bool = Field(description="Whether the next retrain to succeed will delete it.", examples=[False])
    topics: int | None = Field(description="How many it has. Null if an earlier release left no record.", examples=[32])
    topics_chosen: bool = Field(description="Whether the owner set that number, which later retrains then keep.")
    created_at: datetime
    size: int = Field(description="In bytes, spare room included.")
    scores: Scores


class Models(Reply):
    models: list[Model]


class Health(Reply):
    status: str = Field(examples=["ok"])
