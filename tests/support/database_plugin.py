"""pytest's options for testing on each database, and for not running the other tests twice."""

from pathlib import Path

import pytest

from tests.support.databases import Supply

_fixtures_with_one: set[str] = set()


def pytest_addoption(parser):
    add = parser.getgroup("databases").addoption
    add("--database", metavar="URL", help="test on this scratch PostgreSQL server, as a superuser")
    add(
        "--once",
        metavar="FILE",
        type=Path,
        help="skip the tests listed here, and list those that pass with no choice of database",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: is about SQLite, or is slow and about no database")
    config.addinivalue_line("markers", "postgres: is about PostgreSQL, so needs --database")
    if (path := config.getoption("once")) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Lister(path))


def pytest_collection_modifyitems(config, items):
    if (path := config.getoption("once")) and path.exists():
        done = set(path.read_text(encoding="utf-8").splitlines())
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in done])
        items[:] = [item for item in items if item.nodeid not in done]


def pytest_runtest_setup(item):
    Supply.sqlite_only = bool(item.get_closest_marker("sqlite"))
    Supply.postgres_only = bool(item.get_closest_marker("postgres"))
    Supply.asked_before = Supply.asked
    if Supply.postgres_only and not item.config.getoption("database"):
        pytest.skip("--database names no PostgreSQL server")


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef):
    """A fixture that outlives a test keeps its database, and lends it to each of its tests."""
    if fixturedef.scope == "function":
        return (yield)
    scratch, asked = Supply.postgres, Supply.asked
    before = scratch and scratch.loans()
    try:
        return (yield)
    finally:
        if Supply.asked > asked:
            _fixtures_with_one.add(fixturedef.argname)
        if scratch:
            scratch.keep(scratch.loans() - before)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    asked = Supply.asked > Supply.asked_before or _fixtures_with_one & set(item.fixturenames)
    report.has_choice_of_database = bool(asked) and not Supply.sqlite_only
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown():
    try:
        return (yield)
    finally:
        if Supply.postgres:
            Supply.postgres.take_back()


class _Lister:
    """A test is listed only once it has passed, so one that is unknown or skipped runs again."""

    def __init__(self, path: Path) -> None:
        self._path, self._done = path, []

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed and not report.has_choice_of_database:
            self._done.append(report.nodeid)

    def pytest_sessionfinish(self):
        with self._path.open("a", encoding="utf-8") as file:
            file.writelines(f"{name}\n" for name in self._done)
