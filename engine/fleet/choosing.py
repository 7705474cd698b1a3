"""The shards that the operator's settings give this process."""

import re
import socket

from engine.config import Config
from engine.errors import PlayError
from engine.files import quoted
from engine.shards import Shards, read_ids


def chosen_shards(config: Config) -> Shards | None:
    """None leaves it to Discord how many there are, and runs them all."""
    count, per_pod = config.shard_count, config.shards_per_pod
    if config.shards and per_pod:
        raise PlayError(
            "Both --shards (GREENROOM_SHARDS) and --shards-per-pod (GREENROOM_SHARDS_PER_POD)"
            " are set.",
            remedy="Keep one of them.",
        )
    if count is None:
        if config.shards or per_pod:
            raise PlayError(
                "A process that runs some of the shards must be told how many there are in all.",
                remedy="Add --shard-count (GREENROOM_SHARD_COUNT), the same for every process.",
            )
        return None
    if per_pod:
        return _of_pod(config.pod or socket.gethostname(), per_pod, count)
    ids = read_ids(config.shards) if config.shards else frozenset(range(count))
    if max(ids) >= count:
        raise PlayError(
            f"There is no shard {max(ids)} when the count is {count}.",
            remedy=f"Shards are numbered from 0, so the last is {count - 1}.",
        )
    return Shards(ids, count)


def _of_pod(name: str, per_pod: int, count: int) -> Shards:
    if not (found := re.fullmatch(r"(?:.*-)?([0-9]{1,9})", name.partition(".")[0])):
        raise PlayError(
            f"The pod's name, {quoted(name)}, does not end in its number.",
            remedy="Run it in a StatefulSet, or set GREENROOM_POD to a number from 0.",
        )
    if (first := int(found[1]) * per_pod) >= count:
        raise PlayError(
            f"Pod {found[1]} would begin at shard {first}, and there are only {count}.",
            remedy=f"Set the replicas to {-(-count // per_pod)}, or raise the shard count.",
        )
    return Shards(frozenset(range(first, min(first + per_pod, count))), count)
