"""Static sites: one file of rules for each generator, and the search for the site that a path belongs to."""

import os
from pathlib import Path

from app.importers.sites.astro import Astro
from app.importers.sites.docusaurus import Docusaurus
from app.importers.sites.eleventy import Eleventy
from app.importers.sites.hexo import Hexo
from app.importers.sites.hugo import Hugo
from app.importers.sites.jekyll import Jekyll
from app.importers.sites.obsidian import Obsidian
from app.importers.sites.paths import POST_FOLDERS
from app.importers.sites.pelican import Pelican
from app.importers.sites.plain import Plain
from app.importers.sites.site import Site
from app.importers.sites.zola import Zola

# Zola's configuration has the same name as Hugo's, and Hexo's as Jekyll's. The stricter test comes first.
_GENERATORS: tuple[type[Site], ...] = (Zola, Pelican, Eleventy, Astro, Docusaurus, Hugo, Hexo, Jekyll, Obsidian)


SUFFIXES = frozenset().union(*(generator.suffixes for generator in _GENERATORS))
"""Those that some generator makes posts of."""


def around(path: Path, named: Path) -> Site | None:
    """The nearest site that a file or folder is part of. A generator outranks the vault that holds its posts."""
    vault = None
    for folder in path, *path.parents:
        if (site := _rooted_at(folder, named)) and site.governs(path):
            if not isinstance(site, Obsidian):
                return site
            vault = vault or site
    return vault


def inside(outer: Site, folder: Path) -> Site:
    """The site of a folder that was found in a plain folder or a vault."""
    if site := _rooted_at(folder, outer.named):
        return site
    is_telling = isinstance(outer, Plain) and folder.name in {"content", *POST_FOLDERS}
    return unconfigured(folder, outer.named) if is_telling else outer


def unconfigured(folder: Path, named: Path) -> Site:
    """What its name, and the names above it, say of a folder that no configuration governs."""
    for above in folder, *folder.parents:
        if above.name in POST_FOLDERS and above.parent.name == "source":
            return Hexo(above.parent.parent, named)
        if above.name in POST_FOLDERS:  # other generators borrow the folder's name, but not the dates in its files'
            is_jekyll = above.name == "_drafts" or any(above.parent.glob("_posts/**/[0-9]*-*-*-*"))
            return Jekyll(_jekyll_root(above, named), named) if is_jekyll else Plain(above.parent, named)
        if above.name == "content":
            has_sections = any(above.glob("_index.*")) or any(above.glob("*/_index.*"))
            return (Hugo if has_sections else Plain)(above.parent, named)
    return Plain(named, named)


def _jekyll_root(posts: Path, named: Path) -> Path:
    """Several `_posts` below the named folder are the categories of one site."""
    if named.is_relative_to(posts):
        return posts.parent
    return Path(os.path.commonpath([posts.parent, *(other.parent for other in named.glob("*/_posts"))]))


def _rooted_at(folder: Path, named: Path) -> Site | None:
    """The site whose configuration is in a folder."""
    try:
        names = set(os.listdir(folder))
    except (PermissionError, NotADirectoryError):  # a folder above a site need not be open to the site's owner
        return None
    return next((generator(folder, named) for generator in _GENERATORS if generator.is_at(folder, names)), None)
