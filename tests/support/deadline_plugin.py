"""pytest's option for a run that must end on time, however slow the machine is."""

import time

import pytest

LEFT_OUT = "the deadline had passed"
# Where the databases differ most: the store, and what is killed or shared between processes.
FIRST = (
    "tests/engine/store/",
    "tests/engine/fleet/",
    "tests/bot/cli/test_backups.py",
    "tests/bot/cli/test_health.py",
    "tests/bot/cli/test_terminal_keyboard.py",
    "tests/scenarios/test_days_whole_or_pending.py",
    "tests/scenarios/test_fleet.py",
    "tests/scenarios/test_outages.py",
)


def pytest_addoption(parser):
    parser.getgroup("databases").addoption(
        "--deadline",
        metavar="UNIX_TIME",
        type=float,
        help="begin no test after this, and start with those that depend most on the database",
    )


def in_order(items: list, workers: int) -> list:
    """`--dist worksteal` gives each worker one stretch of the list, so each gets its own head."""
    first, rest, ordered = [], [], []
    for item in items:
        urgent = item.get_closest_marker("postgres") or item.nodeid.startswith(FIRST)
        (first if urgent else rest).append(item)
    for left in range(workers, 0, -1):
        head = first[left - 1 :: left]
        del first[left - 1 :: left]
        room = (len(items) - len(ordered)) // left - len(head)
        ordered += head + rest[:room]
        del rest[:room]
    return ordered


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("deadline") is not None:
        items[:] = in_order(items, getattr(config, "workerinput", {}).get("workercount", 1))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item):
    deadline = item.config.getoption("deadline")
    if deadline is not None and time.time() >= deadline:
        item.add_marker(pytest.mark.skip(LEFT_OUT))


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(LEFT_OUT in str(report.longrepr) for report in skipped):
        terminalreporter.write_sep(
            "!", f"OUT OF TIME. Tests left out: {count}", red=True, bold=True
        )
        terminalreporter.write_line("To run them all: .ci/postgres python3 start.py test")
