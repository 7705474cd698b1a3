import itertools

import pytest

from engine.config import BadSettings, load_config
from engine.errors import PlayError
from engine.fleet.choosing import chosen_shards
from engine.shards import Shards


def chosen(**settings: str) -> str:
    return str(chosen_shards(load_config(_env_file=None, **settings)))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("3", "3"),
        ("0-3", "0-3"),
        ("5, 0,2 – 3", "0,2-3,5"),
        ("[０，１]", "0-1"),
        ("1..2 7", "1-2,7"),
    ],
)
def test_shards_are_read_as_people_type_them(typed, meant):
    assert chosen(shards=typed, shard_count="16") == f"{meant} of 16"


def test_a_count_alone_is_every_shard_and_nothing_leaves_it_to_discord():
    assert (chosen(shard_count="4"), chosen()) == ("0-3 of 4", "None")


@pytest.mark.parametrize(
    ("pod", "meant"), [("bot-0", "0-3"), ("my-2-bot-1.svc", "4-7"), ("2", "8-9")]
)
def test_a_pod_takes_its_shards_by_its_number(pod, meant):
    assert chosen(pod=pod, shards_per_pod="4", shard_count="10") == f"{meant} of 10"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"shards": "0-3"}, "Add --shard-count"),
        ({"shards": "1-4", "shard_count": "4"}, "the last is 3"),
        ({"shards": "0", "shards_per_pod": "1", "shard_count": "4"}, "Keep one"),
        ({"pod": "laptop", "shards_per_pod": "1", "shard_count": "4"}, "GREENROOM_POD"),
        ({"pod": "bot-2", "shards_per_pod": "2", "shard_count": "4"}, "replicas to 2"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(settings, advice):
    with pytest.raises(PlayError, match=advice):
        chosen(**settings)


@pytest.mark.parametrize("typed", ["all", "3-1", "-1", "0-99999999", "1.5", "0-"])
def test_what_is_no_list_of_shards_is_refused(typed):
    with pytest.raises(BadSettings, match="GREENROOM_SHARDS"):
        chosen(shards=typed, shard_count="4")


def test_two_shards_conflict_exactly_when_some_server_is_on_both():
    each = [Shards(frozenset({one}), count) for count in (1, 2, 3, 4, 6) for one in range(count)]
    servers = [number << 22 for number in range(1, 13)]
    for ours, theirs in itertools.product(each, each):
        common = any(ours.has(server) and theirs.has(server) for server in servers)
        assert bool(ours.shared_with(theirs)) == common
