"""Cleaning a site's tags: what the API and the command line have in common."""
