"""The database under test, and work that would come out the same for every test."""

import asyncio
import gc
import shutil
from functools import cache
from pathlib import Path

import httpcore2
import pytest
import sqlalchemy as sa
import structlog

from engine.store import postgres_driver, sqlite
from engine.store.database import Database
from tests.support import warm_commands
from tests.support.databases import Supply
from tests.support.postgres import Scratch

pytest_plugins = ["tests.support.database_plugin", "tests.support.deadline_plugin"]


@pytest.fixture(scope="session", autouse=True)
def postgres_server(pytestconfig, postgres_compiles_once):
    if url := pytestconfig.getoption("database"):
        Supply.postgres = Scratch(url)
    yield
    if scratch := Supply.postgres:
        Supply.postgres = None
        scratch.close()


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Imports are no garbage, and each full collection would walk every module again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def tracebacks_are_plain():
    """Until the log is set up, structlog draws each with all its variables, which takes seconds."""
    structlog.get_config()["processors"][-1].exception_formatter = structlog.dev.plain_traceback


@pytest.fixture(scope="session", autouse=True)
def certificates_are_read_once():
    """Every client of a model server reads them all, which takes longer than a turn."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(httpcore2, "default_ssl_context", cache(httpcore2.default_ssl_context))
        yield


@pytest.fixture(scope="session", autouse=True)
def commands_are_built_once():
    with pytest.MonkeyPatch.context() as patch:
        warm_commands.install(patch)
        yield


@pytest.fixture(scope="session", autouse=True)
def postgres_compiles_once():
    create_engine, dialects, compiled = postgres_driver.create_engine, [], {}

    def warm(url: sa.URL, **options):
        if Supply.postgres and Supply.postgres.has_lent(url.database) and not Supply.postgres_only:
            from tests.support.warm_connections import connect

            options["connect_args"] = {**options["connect_args"], "async_creator_fn": connect}
        engine = create_engine(url, execution_options={"compiled_cache": compiled}, **options)
        dialects[:] = dialects or [engine.dialect]
        engine.sync_engine.dialect = dialects[0]
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(postgres_driver, "create_engine", warm)
        yield


@pytest.fixture(scope="session", autouse=True)
def databases_start_warm(tmp_path_factory):
    """A new file is a copy of one that the real migrations built, and SQL is compiled once.

    A file that exists, or whose folder does not, is migrated as usual.
    """
    migrated = tmp_path_factory.mktemp("migrated") / "greenroom.db"
    create_engine, engines, compiled = sqlite.create_engine, [], {}

    def warm(url: sa.URL, **options) -> sa.Engine:
        chosen = Supply.asked > Supply.asked_before or Supply.sqlite_only or Supply.postgres_only
        assert chosen or not engines, "Use `database_url`, or mark this test `sqlite`."
        path = Path(url.database or "")
        if engines and path.is_absolute() and path.parent.is_dir() and not path.exists():
            shutil.copyfile(migrated, path)
        engine = create_engine(url, execution_options={"compiled_cache": compiled}, **options)
        if engines:
            engine.dialect = engines[0].dialect  # It is part of each compiled statement's key.
        else:
            engines.append(engine)
        return engine

    async def migrate() -> None:
        await (await Database.open(f"sqlite:///{migrated}")).close()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite, "create_engine", warm)
        asyncio.run(migrate())
        yield
