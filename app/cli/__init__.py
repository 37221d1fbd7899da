"""The `tagloom` command's arguments. The work is imported only once it is asked for, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from app.importers.options import DateStyle, Options, PlainKind
from core.queries import TagMethod, TagQuery

cli = typer.Typer(
    help="Self-hosted tag suggestions and recommendations. Settings come from TAGLOOM_* environment variables.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

AsJson = Annotated[bool, Option("--json", help="Print JSON in place of a table.")]
Columns = Annotated[
    list[str] | None, Option(metavar="FIELD=NAME", help="Read a field from another column. May be repeated.")
]
Output = Annotated[Path | None, Option("--output", "-o", help="A file to write, and not standard output.")]
Dates = Annotated[DateStyle | None, Option(help="How to read dates such as 01/02/2024, or 45000.")]


@cli.command()
def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    workers: Annotated[int, Option(min=1, help="How many processes answer requests.")] = 1,
    demo: Annotated[bool, Option("--demo", help="Serve a made-up sample site, from a data folder of its own.")] = False,
) -> None:
    """Serve the API and the console."""
    from app.cli import serving

    serving.serve(host, port, workers, demo)


@cli.command("import")
def import_(
    paths: Annotated[list[Path], Argument(help="Files or folders.")],
    column: Columns = None,
    dates: Dates = None,
    kind: Annotated[PlainKind, Option(help="The kind of events that have no kind, tags or rating.")] = "view",
    categories: Annotated[bool, Option("--categories", help="Count categories as tags.")] = False,
    train: Annotated[bool, Option(help="Train afterwards, if anything changed.")] = True,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List what would be added, changed, shown and hidden, and store nothing.")
    ] = False,
) -> None:
    """Import posts and events, and train on them.

    Reads Markdown folders, WordPress and Ghost exports, RSS, Atom, JSON Lines and CSV. Running it again changes
    nothing. Bad records are named and the rest are stored; the exit status is then 1.
    """
    from app.cli import transfer

    options = Options(transfer.parse_columns(column or []), dates, kind, categories)
    transfer.import_files(paths, options, train, dry_run)


@cli.command()
def export(output: Output = None) -> None:
    """Write the whole site as JSON Lines that `import` reads."""
    from app.cli import transfer

    transfer.export_site(output)


@cli.command()
def train(
    force: Annotated[bool, Option("--force", help="Serve the new model even if it scores worse.")] = False,
    topics: Annotated[
        str | None, Option(metavar="N|auto|default", help="How many topics to learn, from now on.")
    ] = None,
) -> None:
    """Train a new model. A running service picks it up."""
    from app.cli import learning

    learning.train(force, topics)


@cli.command()
def suggest(
    paths: Annotated[list[Path], Argument(help="Drafts, or folders of them.")],
    n: Annotated[int, Option("-n", min=1, max=200, help="How many tags for each draft.")] = 5,
    user: Annotated[str | None, Option(help="The author, in place of the one that a draft names.")] = None,
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out tags that are less likely than this.")] = 0.0,
    method: Annotated[TagMethod, Option(help="How tags are ranked.")] = "blend",
    dates: Dates = None,
    as_json: AsJson = False,
) -> None:
    """Suggest tags for drafts. Nothing is stored."""
    from app.cli import suggesting

    query = TagQuery(user=user, n=n, min_score=min_score, method=method, explain=True)
    suggesting.suggest(paths, Options(dates=dates, drafts=True), query, as_json)


@cli.command()
def related(
    output: Output = None,
    n: Annotated[int, Option("-n", min=1, max=200, help="How many for each post.")] = 5,
    by_path: Annotated[bool, Option("--by-path", help="File each list under its post's path, and not its id.")] = False,
    tag: Annotated[list[str] | None, Option(help="Only posts with one of these tags.")] = None,
    exclude_tag: Annotated[list[str] | None, Option(help="No post with one of these tags.")] = None,
    author: Annotated[list[str] | None, Option(help="Only posts by one of these.")] = None,
    exclude_author: Annotated[list[str] | None, Option(help="No post by one of these.")] = None,
    language: Annotated[list[str] | None, Option(help="Only posts in one of these languages. * is any.")] = None,
    since: Annotated[str | None, Option(metavar="TIME", help="Only posts from then or later.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Only posts from then or earlier.")] = None,
    where: Annotated[list[str] | None, Option(metavar="NAME:VALUE", help="Only posts with this attribute.")] = None,
    where_not: Annotated[list[str] | None, Option(metavar="NAME:VALUE", help="No post with this attribute.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="ID", help="Posts to leave out.")] = None,
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out posts that score lower.")] = 0.0,
) -> None:
    """Write each visible post's related posts as JSON, for a static site to read.

    The filters narrow what the lists hold. Any but --since, --until and --min-score may be repeated.
    """
    from app.cli import relating

    filters = {"tag": tag, "author": author, "language": language, "since": since, "until": until, "where": where}
    exclusions = {"exclude_tag": exclude_tag, "exclude_author": exclude_author, "where_not": where_not}
    relating.write_related(output, n, by_path, filters | exclusions | {"exclude": exclude, "min_score": min_score})


@cli.command()
def retag(
    paths: Annotated[list[Path], Argument(help="A site's folder, or some of its posts.")],
    write: Annotated[bool, Option("--write", help="Accept all that reach --min-score, without asking.")] = False,
    min_score: Annotated[
        float | None, Option(min=0, max=1, help="Leave out tags that are less likely than this.  [default: 0.3]")
    ] = None,
    untagged: Annotated[bool, Option("--untagged", help="Only posts that have no tags.")] = False,
    merges: Annotated[bool, Option("--merges", help="Also respell tags as the site's merges say.")] = False,
    column: Columns = None,
    dates: Dates = None,
    as_json: AsJson = False,
) -> None:
    """Find the tags that posts lack, and write them into the front matter.

    In a terminal it asks about each. Otherwise it only prints them, unless --write is given.
    """
    additions = not write or min_score is not None
    if not (additions or merges):
        raise typer.BadParameter("say how sure a tag must be, as in --min-score 0.8", param_hint="--write")
    from app.cli import retagging, transfer

    options = Options(transfer.parse_columns(column or []), dates)
    retagging.retag(paths, options, retagging.Wanted(additions, min_score, untagged, merges), write, as_json)


@cli.command()
def evaluate(as_json: AsJson = False) -> None:
    """Score each method on the site's own history.

    The latest activity is held out and predicted from what came before. Nothing is stored.
    """
    from app.cli import learning

    learning.evaluate(as_json)


tags = typer.Typer(rich_markup_mode=None)
cli.add_typer(tags, name="tags")


@tags.callback(invoke_without_command=True)
def propose(context: typer.Context, as_json: AsJson = False) -> None:
    """List likely duplicates and the tags used once, or merge tags."""
    if context.invoked_subcommand is None:
        from app.cli import vocabulary

        vocabulary.propose(as_json)
    elif as_json:
        raise typer.BadParameter(f"put it after `{context.invoked_subcommand}`", param_hint="--json")


@tags.command()
def merge(
    sources: Annotated[list[str], Argument(metavar="TAG...", help="The tags to merge.")],
    into: Annotated[str, Option(metavar="TAG", help="The tag that they are to mean, or their own new spelling.")],
    blocked: Annotated[
        bool | None, Option("--blocked/--allowed", help="What the merged tag is to be, if only some are blocked.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what it would do, and store nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make tags mean another, now and in later writes."""
    from app.cli import vocabulary

    vocabulary.merge(sources, into, blocked, dry_run, as_json)


@tags.command()
def merges(as_json: AsJson = False) -> None:
    """List the merges that stand, the latest first."""
    from app.cli import vocabulary

    vocabulary.list_merges(as_json)


@tags.command()
def undo(id: Annotated[int, Argument(help="The merge, as `merges` lists it.")], as_json: AsJson = False) -> None:
    """Leave the site as if the other merges alone had been made."""
    from app.cli import vocabulary

    vocabulary.undo(id, as_json)


def main() -> None:
    cli(prog_name="tagloom")
