"""The files in docker/ start commands that exist, with settings that can be used."""

from pathlib import Path

import pytest
import typer
import yaml

from bot.cli.app import app
from engine.config import Config, load_config, variable
from engine.fleet.choosing import chosen_shards

DOCKER = Path(__file__).parents[1] / "docker"
FIELDS = {variable(field): field for field in Config.model_fields}


def compose_processes():
    for service in yaml.safe_load((DOCKER / "compose.postgres.yaml").read_text())[
        "services"
    ].values():
        if "build" in service:
            grace = int(service["stop_grace_period"].removesuffix("s"))
            yield service["command"], service["environment"], grace


def kubernetes_processes():
    things = list(yaml.safe_load_all((DOCKER / "kubernetes.yaml").read_text()))
    shared = next(one["data"] for one in things if one["kind"] == "ConfigMap")
    for thing in (one for one in things if one["kind"] in ("StatefulSet", "Deployment")):
        pod = thing["spec"]["template"]["spec"]
        for ordinal in range(thing["spec"]["replicas"]):
            named = {**shared, "GREENROOM_POD": f"{thing['metadata']['name']}-{ordinal}"}
            yield pod["containers"][0]["args"], named, pod["terminationGracePeriodSeconds"]


def settings_of(arguments, environment):
    name, *rest = map(str, arguments)
    options = typer.main.get_command(app).commands[name].make_context(name, rest).params
    ours = {FIELDS[key]: text for key, text in environment.items() if key.startswith("GREENROOM_")}
    return load_config(**ours, **{key: text for key, text in options.items() if text})


@pytest.mark.parametrize("processes", [compose_processes, kubernetes_processes])
def test_each_shard_has_one_process_and_all_have_time_to_finish_their_turns(processes):
    taken, counts, commands = [], set(), set()
    for arguments, environment, grace_seconds in processes():
        config = settings_of(arguments, environment)
        assert config.stop_seconds + 3 < grace_seconds
        commands.add(arguments[0])
        if arguments[0] == "run":
            shards = chosen_shards(config)
            taken += shards.ids
            counts.add(shards.count)

    (count,) = counts
    assert sorted(taken) == list(range(count))
    assert commands == {"run", "worker"}
