"""Matching a column against any number of keys, sent as one parameter.

A parameter for each key would take longer to bind than the query takes to run.
"""

from collections.abc import Iterable
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Text, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

_MEMBERS = {
    "sqlite": "(SELECT value FROM json_each({}))",
    "postgresql": "(SELECT CAST(json_array_elements_text(CAST({} AS json)) AS bigint))",
}


def among_keys(column: ColumnElement[int]) -> ColumnElement[bool]:
    """A condition for a statement that is run with the parameters from `these`."""
    return column.bool_op("IN")(_Members(bindparam("keys", type_=Text)))


def these(keys: Iterable[int]) -> dict[str, str]:
    return {"keys": orjson.dumps(sorted(keys)).decode()}


class _Members(FunctionElement[int]):
    inherit_cache = True


@compiles(_Members)
def _compile(members: _Members, compiler: SQLCompiler, **options: Any) -> str:
    return _MEMBERS[compiler.dialect.name].format(compiler.process(members.clauses, **options))
