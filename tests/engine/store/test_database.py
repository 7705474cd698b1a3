import re
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext

import engine.play.engine
import engine.privacy.tables  # noqa: F401 (every feature's tables join the metadata)
from engine.errors import PlayError
from engine.store.database import Database
from engine.store.migrate import formats
from engine.store.schema import metadata
from engine.story import branches, chats, tree
from tests.support.databases import database_url, sql


@pytest.fixture
def path(tmp_path):
    return tmp_path / "greenroom.db"


@pytest.fixture
async def db(tmp_path):
    database = await Database.open(database_url(tmp_path))
    yield database
    await database.close()


def schema_of(path):
    """Each table's and index's definition, with its clauses in any order."""
    with closing(sqlite3.connect(path)) as connection:
        query = (
            "SELECT name, sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'alembic%'"
        )
        rows = connection.execute(query).fetchall()
    # A column that a later migration adds is on the line of the last before it.
    bodies = {name: sql.removesuffix(")").rstrip() for name, sql in rows}
    return {name: sorted(re.split(r"\s*[,\n]\s*", body)) for name, body in bodies.items()}


async def add_chat(tx):
    return await chats.add_chat(
        tx, "server", "Ferry", started_by="ada", home_id="here", direct=False
    )


async def chat_names(db):
    async with db.read() as tx:
        return [chat.name for chat in await chats.server_chats(tx, "server")]


@pytest.mark.sqlite
async def test_the_migrations_build_exactly_the_declared_schema(db, path, tmp_path):
    declared = sa.create_engine(f"sqlite:///{tmp_path / 'declared.db'}", poolclass=sa.NullPool)
    metadata.create_all(declared)
    assert schema_of(path) == schema_of(tmp_path / "declared.db")


@pytest.mark.postgres
async def test_they_build_it_on_postgres_too(db):
    differences = []

    def compare(connection):
        differences.append(compare_metadata(MigrationContext.configure(connection), metadata))

    await db._pool.migrate(compare)
    assert differences == [[]]


@pytest.mark.sqlite
async def test_a_database_is_made_with_its_folder_and_keeps_its_rows(tmp_path):
    url = f"sqlite:///{tmp_path / 'new' / '故事 100' / 'greenroom.db'}"
    first = await Database.open(url)
    async with first.write() as tx:
        await add_chat(tx)
    await first.close()
    second = await Database.open(url)
    assert await chat_names(second) == ["Ferry"]
    await second.close()


async def test_a_newer_database_is_refused_with_both_formats_named(db, tmp_path):
    sql(url := database_url(tmp_path), "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(PlayError, match=rf"9999.*{formats()[-1]}"):
        await Database.open(url)


@pytest.mark.sqlite
async def test_a_newer_database_is_refused_and_left_alone(db, path):
    async with db.write() as tx:
        await tx.run(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    await db.close()
    before = path.read_bytes()
    with pytest.raises(PlayError, match=r"9999.*Upgrade"):
        await Database.open(f"sqlite:///{path}")
    assert path.read_bytes() == before


@pytest.mark.sqlite
async def test_a_migration_that_fails_half_way_changes_nothing(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE turns (of_another_program)")
    with pytest.raises(PlayError, match="turns"):
        await Database.open(f"sqlite:///{path}")
    assert list(schema_of(path)) == ["turns"]


@pytest.mark.parametrize(
    "url",
    [
        "greenroom.db",
        "nonsense://ada:hunter2@/story",
        "mysql://ada:hunter2@/story",
        "postgresql://ada:hunter2@:port/story",
        "postgresql//ada:hunter2@/story",
        "postgresql://ada:hunter2/story",
        "sqlite:///{folder}",
        "sqlite:///{folder}/a-file/greenroom.db",
    ],
)
@pytest.mark.sqlite
async def test_a_bad_address_names_the_setting_and_hides_the_password(url, tmp_path):
    (tmp_path / "a-file").touch()
    with pytest.raises(PlayError, match="GREENROOM_DATABASE_URL") as refusal:
        await Database.open(url.format(folder=tmp_path))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("damage", [lambda data: b"My notes. " * 99, lambda data: data[:5000]])
@pytest.mark.sqlite
async def test_a_damaged_file_is_called_that_and_left_alone(db, path, damage):
    await db.close()
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(PlayError, match=r"greenroom\.db.*backup"):
        await Database.open(f"sqlite:///{path}")
    assert path.read_bytes() == damaged


async def test_a_write_that_raises_changes_nothing(db):
    with pytest.raises(RuntimeError):
        async with db.write() as tx:
            await add_chat(tx)
            raise RuntimeError
    assert await chat_names(db) == []


async def test_a_write_that_is_refused_at_commit_changes_nothing(db):
    with pytest.raises(sa.exc.IntegrityError):
        async with db.write() as tx:
            await branches.add_branch(tx, (await add_chat(tx)).id, "main", head_id=404)
    assert await chat_names(db) == []
    async with db.write() as tx:
        await add_chat(tx)
    assert await chat_names(db) == ["Ferry"]


async def test_an_erased_chat_leaves_no_rows_and_its_id_is_not_used_again(db):
    async with db.write() as tx:
        chat = await add_chat(tx)
        turn = await tree.append(tx, await tree.plant(tx, chat.id), "turn")
        await branches.add_branch(tx, chat.id, "main", turn.id)
    async with db.write() as tx:
        await chats.erase_chat(tx, chat.id)
        assert [
            table.name for table in metadata.sorted_tables if await tx.row(table.select())
        ] == []
        assert (await add_chat(tx)).id > chat.id


@pytest.mark.sqlite
async def test_a_migration_that_rebuilds_a_table_keeps_the_rows_that_it_owns(db, path, monkeypatch):
    async with db.write() as tx:
        chat = await add_chat(tx)
        root = await tree.plant(tx, chat.id)

    def rebuild_chats(connection):
        operations = Operations(MigrationContext.configure(connection))
        with operations.batch_alter_table("chats", recreate="always") as batch:
            batch.add_column(sa.Column("premise", sa.Text))

    monkeypatch.setattr("engine.store.database.migrate", rebuild_chats)
    later = await Database.open(f"sqlite:///{path}")
    async with later.write() as tx:
        kept = await tree.find_node(tx, chat.id, root.id)
        await chats.erase_chat(tx, chat.id)
        erased = await tree.find_node(tx, chat.id, root.id)
    await later.close()
    assert (kept, erased) == (root, None)
