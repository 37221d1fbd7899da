"""Formats that are recognised and not read. Taken for a table or a post, some would show what is private."""

import re

_AS_HTML = "export the bookmarks as an HTML file, and import that"
_AS_TABLE = "convert the public posts to CSV or JSON Lines, and import that"
_UNPACK = "unpack an archive, or save a spreadsheet as CSV UTF-8, and import that"

_BY_SUFFIX = {
    **dict.fromkeys([".xlsx", ".xls", ".ods", ".numbers"], f"a spreadsheet; {_UNPACK}"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".zst", ".wpress"], f"an archive; {_UNPACK}"),
    **dict.fromkeys([".sql", ".sqlite", ".sqlite3", ".db"], f"a database or its dump; {_AS_TABLE}"),
    **dict.fromkeys([".pdf", ".doc", ".docx", ".odt", ".rtf", ".ipynb"], "a document; save it as Markdown"),
    **dict.fromkeys([".mbox", ".eml"], f"mail; {_AS_TABLE}"),
    ".jsonlz4": f"Firefox's bookmark backup; {_AS_HTML}",
    ".plist": f"a property list, such as Safari's bookmarks; {_AS_HTML}",
}
_XML = r"\A(?:<[!?](?>.*?>(?=\s*<))\s*)*<"
_BY_START = {
    r'\A\{.{0,400}?"roots"\s*:\s*\{\s*"bookmark_bar"': f"Chrome's own bookmark file; {_AS_HTML}",
    r'\A\{.{0,600}?"text/x-moz-place-container"': f"Firefox's bookmark backup; {_AS_HTML}",
    r'\A\{.{0,400}?"orderedItems"\s*:': f"a Mastodon or ActivityPub archive; {_AS_TABLE}",
    r'\A\{.{0,200}?"post_stream"\s*:': f"a Discourse topic; {_AS_TABLE}",
    r'\A\[\s*\{[^{}]*?"highlights"\s*:\s*\[\s*\{\s*"quote"': "Pocket's highlights; import the CSV file beside them",
    r"\Awindow\.YTD\.": f"a Twitter archive; {_AS_TABLE}",
    r"\A(?:-{8}\s+)?(?:AUTHOR|TITLE):.*?\n-----\s+BODY:": "a Movable Type export; take it through WordPress's importer",
    rf"{_XML}posts\b[^>]*>\s*<post\s": "Delicious's or Pinboard's XML; export JSON or HTML, and import that",
    rf"{_XML}xbel\b": f"an XBEL bookmark file; {_AS_HTML}",
    rf"{_XML}opml\b": "an OPML list of feeds; save each feed, and import those",
    rf"{_XML}(?:urlset|sitemapindex)\b": "a sitemap; import the site's own folder, export or feed",
    rf"{_XML}en-export\b": "an Evernote export; convert the notes to Markdown, and import their folder",
    rf"{_XML}mediawiki\b": f"a MediaWiki dump; {_AS_TABLE}",
    rf"{_XML}disqus\b": "a Disqus export, which holds comments; import the site's posts",
    rf"{_XML}(?!posts\b)\w+>\s*<row\s+Id=": "a table of a Stack Exchange dump; import its Posts.xml",
    r"\A<.*?<title>Instapaper: Export<": "Instapaper's HTML export; export CSV, and import that",
}


def of(suffix: str, head: str) -> str | None:
    """What a file is, and what to do instead."""
    starts = (name for start, name in _BY_START.items() if re.match(start, head[:4096], re.DOTALL))
    return _BY_SUFFIX.get(suffix) or next(starts, None)
