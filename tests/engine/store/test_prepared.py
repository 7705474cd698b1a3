"""A statement gives the same on the driver as it does through SQLAlchemy."""

import gc
import weakref

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from engine.store.prepared import RUNS_BEFORE, prepared
from engine.store.schema import Json, metadata

things = sa.Table(
    "things",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, unique=True),
    sa.Column("on", sa.Boolean, default=False),
    sa.Column("count", sa.Integer, default=1),
    sa.Column("extra", Json, default=dict),
    sa.Column("at", sa.Double),
    sa.Column("data", sa.LargeBinary),
)
C, bound = things.c, sa.bindparam
ROWS = [
    {"name": "a'?", "on": True, "extra": {"k": ["雪", 1]}, "at": 1, "data": b"\0\xff"},
    {"name": "b", "on": False, "extra": None, "at": 2.5, "data": None},
    {"name": "c", "on": True, "extra": "text", "at": None, "data": b""},
]
LISTED = things.select().where(C.id.in_(bound("ids", expanding=True)), C.name.in_(["b", "c"]))
NEW = sqlite.insert(things).values(name=bound("name"), extra=bound("extra"))
CASES = [
    (things.select(), [{}]),
    (LISTED, [{"ids": []}, {"ids": [2]}, {"ids": (3, 2)}, {"ids": [1]}, {"ids": [1, 3]}]),
    (sa.select(C.id, C.id, C.on).where(C.on == bound("on")), [{"on": True}, {"on": False}]),
    (sa.select(C.extra["k"], sa.exists().where(C.id == 9)).limit(bound("n")), [{"n": 1}, {"n": 2}]),
    (sa.union_all(sa.select(C.extra, C.on), sa.select(C.extra, ~C.on)), [{}]),
    (sa.select(C.name).where(C.id > bound("least", 1)), [{}, {"least": 2}, {}]),
    (sa.text('SELECT extra, "on" FROM things WHERE id > :n').columns(C.extra, C.on), [{"n": 0}]),
    (things.insert(), [{"name": "d"}, {"name": "e", "extra": [1], "on": True}, {"id": 9}]),
    (NEW.on_conflict_do_nothing(), [{"name": "b", "extra": 1}, {"name": "f", "extra": {}}]),
    (things.update().where(C.id == bound("row")), [{"row": 1, "on": False}, {"row": 7, "at": 3}]),
    (things.update().values(count=C.count + 1).where(C.on), [{"extra": None}, {"extra": [2]}]),
    (things.delete().where(C.name == bound("called")), [{"called": "b"}, {"called": "b"}]),
]


@pytest.fixture
def pair():
    engines = [sa.create_engine("sqlite://") for _ in range(2)]
    with engines[0].connect() as usual, engines[1].connect() as direct:
        for connection in (usual, direct):
            things.create(connection)
            connection.execute(things.insert(), ROWS)
        yield usual, direct


def run_prepared(connection, statement, params):
    for _ in range(RUNS_BEFORE + 1):
        ready = prepared(statement, params, connection.dialect)
    return ready.run(connection.connection.dbapi_connection, params)


@pytest.mark.parametrize(("statement", "runs"), CASES)
def test_rows_counts_and_keys_are_sqlalchemys(pair, statement, runs):
    usual, direct = pair
    for params in runs:
        wanted, got = usual.execute(statement, params), run_prepared(direct, statement, params)
        if statement.is_select:
            assert repr(list(map(tuple, got.all()))) == repr(list(map(tuple, wanted.all())))
        else:
            assert got.rowcount == wanted.rowcount
        if statement.is_insert and wanted.rowcount:
            assert got.inserted_primary_key == tuple(wanted.inserted_primary_key)
        stored = [one.exec_driver_sql("SELECT * FROM things").all() for one in pair]
        assert stored[0] == stored[1]


def test_a_row_has_its_columns_names(pair):
    row = run_prepared(pair[1], things.select(), {}).first()

    assert row._asdict() == pair[0].execute(things.select()).first()._asdict()
    assert (row.name, row.count) == ("a'?", 1)


def test_a_taken_key_raises_sqlalchemys_error_without_the_values(pair):
    with pytest.raises(sa.exc.IntegrityError) as raised:
        run_prepared(pair[1], things.insert(), {"name": "b", "extra": "a secret"})

    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    "statement",
    [
        things.delete().returning(C.id),
        things.select().where(sa.tuple_(C.id, C.name).in_([(1, "a")])),
        sa.text("SELECT 1"),
    ],
)
def test_other_kinds_are_left_to_sqlalchemy(pair, statement):
    assert not any(prepared(statement, {}, pair[0].dialect) for _ in range(RUNS_BEFORE + 2))


def test_a_statement_that_was_built_for_one_job_is_freed(pair):
    statement = things.select().where(C.id == 2)
    assert run_prepared(pair[1], statement, {}).scalar() == 2
    watched = weakref.ref(statement)

    del statement
    gc.collect()

    assert watched() is None


def test_no_column_has_a_python_value_on_update_which_the_driver_would_miss():
    columns = [column for table in metadata.tables.values() for column in table.columns]

    assert columns
    assert not [column for column in columns if column.onupdate]
