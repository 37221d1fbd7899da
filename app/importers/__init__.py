"""From a site's files to the store.

`sources` finds the files, a reader in `formats` turns each into tables of raw values, `reading` makes items and
events of those, and `loading` stores them. Only `formats` knows one kind of file from another, and only
`sites` one generator from another.
"""
