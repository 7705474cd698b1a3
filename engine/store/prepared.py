"""Runs the statements that every turn repeats on the database's own driver.

SQLAlchemy's work around a statement costs several times what SQLite's does, and a turn has over a
hundred. So SQLAlchemy compiles such a statement once, and says how its values are converted.
"""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from sqlalchemy.sql.compiler import SQLCompiler

from engine.store.connections import Params

Convert = Callable[[Any], Any]
_Statement = sa.Select[Any] | sa.CompoundSelect[Any] | sa.Insert | sa.Update | sa.Delete

# Compiling takes as long as a few runs do, so a statement must first show that it is kept.
RUNS_BEFORE = 2
# Each length of an `IN` list is another text. Rarer shapes than these go through SQLAlchemy.
_MOST_SHAPES = 64
_LONGEST_LIST = 64


@dataclass(slots=True)
class Outcome:
    """The parts of SQLAlchemy's result that a transaction reads."""

    rows: list[Any]
    rowcount: int = -1
    inserted_primary_key: tuple[Any, ...] | None = None

    def all(self) -> list[Any]:
        return self.rows

    def first(self) -> Any:
        return self.rows[0] if self.rows else None

    def scalar(self) -> Any:
        return self.rows[0][0] if self.rows else None


class Prepared:
    """A statement's text, for one set of parameters' names and lists' lengths."""

    def __init__(
        self, statement: _Statement, params: Mapping[str, Any], dialect: sa.Dialect
    ) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(params))
        assert isinstance(compiled, SQLCompiler)
        defaults = {column.key: column.default for column in compiled.insert_prefetch}
        self._made = {name: one.arg for name, one in defaults.items() if one.is_callable}  # type: ignore[union-attr]
        usual = {name: one.arg for name, one in defaults.items()}  # type: ignore[union-attr]
        state = compiled.construct_expanded_state({**usual, **params})
        self.sql = state.statement
        self._lists = {k: v for k, v in state.parameter_expansion.items() if k in params}
        self._fixed = {k: v for k, v in state.parameters.items() if k not in params}
        for names in self._lists.values():
            self._fixed |= dict.fromkeys(names)
        self._order = list(state.positiontup or ())
        source = {one: name for name, names in state.parameter_expansion.items() for one in names}
        kinds = {name: bound.type for bound, name in compiled.bind_names.items()}
        self._sending = _conversions(
            kinds[source.get(name, name)].dialect_impl(dialect).bind_processor(dialect)
            for name in self._order
        )
        columns = statement.selected_columns if isinstance(statement, sa.SelectBase) else ()
        self._kinds = [column.type for column in columns]
        self._reading: Sequence[tuple[int, Convert]] = ()
        self._row: Any = None
        self.is_described = self.returns_rows = False
        self.selects = statement.is_select
        key = statement.table.primary_key if isinstance(statement, sa.Insert) else ()
        self._key = next((column.key for column in key), None)
        self._dialect = dialect

    def run(self, driver: sqlite3.Connection, params: Mapping[str, Any]) -> Outcome:
        try:
            cursor = driver.execute(self.sql, self.values(params))
            rows = cursor.fetchall()
        except sqlite3.Error as error:
            raise sa.exc.DBAPIError.instance(self.sql, None, error, sqlite3.Error) from error
        if not self.selects:
            return Outcome(rows, cursor.rowcount, self.key(params, cursor.lastrowid))
        if not self.is_described:
            self.describe([column[:2] for column in cursor.description])
        return Outcome(self.rows(rows))

    def values(self, params: Mapping[str, Any]) -> list[Any]:
        given = {**self._fixed, **params}
        for name, names in self._lists.items():
            given.update(zip(names, params[name], strict=True))
        for name, make in self._made.items():
            given[name] = make(None)
        values = [given[name] for name in self._order]
        for at, convert in self._sending:
            values[at] = convert(values[at])
        return values

    def describe(self, columns: Sequence[tuple[Any, ...]]) -> None:
        """Takes each column's name and the driver's code for its type."""
        self._reading = _conversions(
            kind.dialect_impl(self._dialect).result_processor(self._dialect, code)
            for kind, (_, code) in zip(self._kinds, columns, strict=False)
        )
        self._row = _row_type(tuple(name for name, _ in columns))
        self.is_described, self.returns_rows = True, bool(columns)

    def rows(self, rows: list[Any]) -> list[Any]:
        if self._reading:
            rows = list(map(list, rows))
            for row in rows:
                for at, convert in self._reading:
                    row[at] = convert(row[at])
        return [tuple.__new__(self._row, row) for row in rows]

    def key(self, params: Mapping[str, Any], made: int | None) -> tuple[Any, ...] | None:
        return (params.get(self._key, made),) if self._key else None


class _Shapes:
    """It holds no statement, so that one which is built for a single job is freed after it."""

    def __init__(self, statement: sa.Executable) -> None:
        self.runs = 0
        in_order = isinstance(statement, sa.TextualSelect) and statement.positional
        self.is_plain = (
            in_order
            or isinstance(statement, sa.Select | sa.CompoundSelect)
            or (
                isinstance(statement, sa.Insert | sa.Update | sa.Delete)
                and not statement.exported_columns
            )
        )
        self.lists: tuple[str, ...] | None = None
        self.known: dict[tuple[object, ...], Prepared] = {}


_SHAPES: WeakKeyDictionary[sa.Executable, _Shapes] = WeakKeyDictionary()


def shortcut(
    connection: sa.Connection, statement: sa.Executable, params: Params
) -> tuple[Prepared, Mapping[str, Any]] | None:
    """The statement and its one set of values, if the driver can run it without SQLAlchemy."""
    one = params[0] if isinstance(params, list) and len(params) == 1 else params
    # Whoever traces SQLAlchemy's statements must hear of them all.
    if not isinstance(one, dict) or connection.dispatch.before_cursor_execute:
        return None
    ready = prepared(statement, one, connection.dialect)
    return (ready, one) if ready else None


def prepared(
    statement: sa.Executable, params: Mapping[str, Any], dialect: sa.Dialect
) -> Prepared | None:
    """None for a statement that is better left to SQLAlchemy."""
    if (shapes := _SHAPES.get(statement)) is None:
        shapes = _SHAPES[statement] = _Shapes(statement)
    if shapes.lists is None:
        shapes.runs += 1
        if shapes.runs <= RUNS_BEFORE or not shapes.is_plain:
            return None
        lists = _lists_of(statement, params, dialect)
        if any(isinstance(bound.type, sa.TupleType) for bound in lists):
            shapes.is_plain = False
            return None
        shapes.lists = tuple(bound.key for bound in lists)
    if shapes.lists:
        lengths = [len(params.get(name, ())) for name in shapes.lists]
        if max(lengths) > _LONGEST_LIST:
            return None
        shape: tuple[object, ...] = (dialect.name, *params, *lengths)
    else:
        shape = (dialect.name, *params)
    if (found := shapes.known.get(shape)) is None and len(shapes.known) < _MOST_SHAPES:
        found = shapes.known[shape] = Prepared(statement, params, dialect)  # type: ignore[arg-type]
    return found


def _lists_of(statement: Any, params: Mapping[str, Any], dialect: sa.Dialect) -> list[Any]:
    compiled = statement.compile(dialect=dialect, column_keys=list(params))
    return [bound for bound in compiled.bind_names if bound.expanding]


def _conversions(each: Any) -> Sequence[tuple[int, Convert]]:
    return [(at, convert) for at, convert in enumerate(each) if convert]


@cache
def _row_type(names: tuple[str, ...]) -> type:
    return namedtuple("Row", names, rename=True)
