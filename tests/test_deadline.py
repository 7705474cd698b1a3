import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.deadline_plugin import FIRST, in_order

ROOT = Path(__file__).parents[1]
SUITE = """
import pytest

def test_would_fail():
    assert False

@pytest.mark.postgres
def test_uses_up_the_time(pytestconfig):
    pytestconfig.option.deadline = 0
    assert {passes}
"""


@pytest.mark.parametrize(("passes", "code"), [(True, 0), (False, 1)])
def test_no_test_begins_after_the_deadline_and_a_failure_still_fails(tmp_path, passes, code):
    (tmp_path / "test_suite.py").write_text(SUITE.format(passes=passes))
    options = ["-p", "tests.support.deadline_plugin", "--deadline=1e12", "-o", "markers=postgres"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == code
    assert "Tests left out: 1 " in done.stdout and ".ci/postgres python3 start.py" in done.stdout
    assert f"1 {'passed' if passes else 'failed'}, 1 skipped" in done.stdout


@pytest.mark.parametrize("urgent", [0, 1, 5, 10, 11])
def test_each_worker_starts_with_its_share_of_the_stores_tests_and_none_is_lost(urgent):
    names = [f"other{n}" for n in range(11 - urgent)] + [f"{FIRST[0]}{n}" for n in range(urgent)]
    items = [SimpleNamespace(nodeid=name, get_closest_marker=lambda _: None) for name in names]
    ordered = [item.nodeid for item in in_order(items, workers=3)]
    assert sorted(ordered) == sorted(names)
    shares = [
        [name.startswith(FIRST) for name in ordered[a:b]] for a, b in [(0, 3), (3, 7), (7, 11)]
    ]
    assert all(share == sorted(share, reverse=True) for share in shares)
    assert max(map(sum, shares)) - min(map(sum, shares)) <= 1


def test_the_paths_that_go_first_exist():
    assert [path for path in FIRST if not (ROOT / path).exists()] == []
