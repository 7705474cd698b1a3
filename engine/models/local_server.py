"""llama.cpp's server, as the program that `local.py` starts.

It reads its orders as a line of JSON, answers with its address, and ends when its input closes,
so it cannot outlive its parent.
"""

import json
import os
import sys

import xllamacpp  # type: ignore[import-untyped]

_SLOTS = 2  # One for prose and one for data; see the `local` profile.
_MAX_THREADS = 8


def _threads() -> int:
    """About one for each real core. They spin while they wait, so too many is far worse."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min((cpus or 1) // 2, _MAX_THREADS))


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    # Whatever llama.cpp prints goes to the log, and only our answer to the parent.
    parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    params = xllamacpp.CommonParams()
    params.model.path = orders["path"]
    params.model_alias = {orders["model"]}
    params.chat_template = orders["template"]
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [orders["key"]]
    params.ui = False
    params.verbosity = 1
    params.warmup = False
    params.n_gpu_layers = 0
    params.n_parallel = _SLOTS
    params.n_ctx = orders["context_tokens"] * _SLOTS
    params.kv_unified = False
    params.cache_idle_slots = False
    # With prompts parked in memory, concurrent requests were seen to get each other's text.
    params.cache_ram_mib = 0
    # A halt is noticed between batches.
    params.n_batch = params.n_ubatch = 256
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    server = xllamacpp.Server(params)

    print(server.listening_address, file=parent, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
