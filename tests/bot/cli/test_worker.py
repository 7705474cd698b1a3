import pytest


@pytest.mark.sqlite
def test_a_worker_refuses_sqlite_and_says_who_does_its_work(greenroom):
    result = greenroom("worker")
    assert result.code == 1
    assert "Workers need PostgreSQL" in result.err and "greenroom run" in result.err
