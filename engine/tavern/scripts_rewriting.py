"""Running a chat's regex scripts over its messages and lore."""

import hashlib
import json
import threading
import time
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache

from engine.lore.sandbox import RanAway, Runaways, Sandbox
from engine.prompt.macro_syntax import has_macros
from engine.prompt.macros import Scope, is_steady
from engine.tavern.scripts_matching import (
    MAX_ADDED_CHARS,
    PROGRAM,
    Rule,
    escaped,
    joined,
    matches,
)
from engine.tavern.scripts_reading import Script, Substitution, Use

TEXT_SECONDS = 0.5
RETRY_SECONDS = 0.02
"""For a script that has run away in this chat, and for all once `PATIENCE` scripts have."""
PATIENCE = 2
REWRITE_SECONDS = 10.0
MAX_TOTAL_ADDED_CHARS = 16_000_000
CACHE_CHARS = 32_000_000


class Passage(NamedTuple):
    text: str
    placement: int
    depth: int | None = None
    """0 for the newest message. Without a depth, a script's limits on depth do not apply."""


class _Chain(NamedTuple):
    """The scripts that reach a passage, by their index, and a digest of all that they do."""

    scripts: frozenset[int]
    digest: bytes


class _Result(NamedTuple):
    text: str
    size_chars: int


@dataclass(slots=True)
class _Job:
    index: int
    chain: _Chain
    before: str
    text: str
    steady: bool = True
    """Whether another turn would get the same result."""


_RESULTS: LRUCache[tuple[bytes, str], _Result] = LRUCache(CACHE_CHARS, lambda r: r.size_chars)
_RESULTS_LOCK = threading.Lock()
_RUNAWAYS = Runaways()


class Rewriter:
    """The scripts of one turn, which run in the order given."""

    def __init__(self, scripts: Iterable[Script], scope: Scope) -> None:
        self._scripts = [script for script in scripts if script.runs]
        self._scope = scope
        self._stopped: dict[int, str] = {}

    @property
    def stopped(self) -> list[str]:
        """The names of the scripts that ran away. They are skipped for the rest of the turn."""
        return list(dict.fromkeys(self._stopped.values()))

    def affects(self, placement: int, use: Use) -> bool:
        return any(script.affects(placement, use) for script in self._scripts)

    def rewrite(self, texts: Sequence[Passage], use: Use) -> list[str]:
        """Each passage after the scripts of one kind. Blocks, so call it `in_pattern_thread`."""
        results = [passage.text for passage in texts]
        placements = {passage.placement for passage in texts}
        rules = {
            index: self._rule(script)
            for index, script in enumerate(self._scripts)
            if use in script.uses and script.placements & placements and index not in self._stopped
        }
        if not rules:
            return results
        jobs = []
        chains = self._chains(texts, rules)
        with _RESULTS_LOCK:
            for index, (text, chain) in enumerate(zip(results, chains, strict=True)):
                if known := _RESULTS.get((chain.digest, text)):
                    results[index] = known.text
                elif chain.scripts:
                    jobs.append(_Job(index, chain, text, text))
        if jobs:
            self._run(rules, jobs)
        with _RESULTS_LOCK:
            for job in jobs:
                results[job.index] = job.text
                size_chars = len(job.before) + len(job.text) + 300
                if job.steady and size_chars < CACHE_CHARS:
                    _RESULTS[job.chain.digest, job.before] = _Result(job.text, size_chars)
        return results

    def _rule(self, script: Script) -> Rule:
        pattern = script.pattern
        if script.substitution:
            escape = escaped if script.substitution is Substitution.ESCAPED else None
            pattern = self._scope.expand(pattern, escape=escape)
        return Rule(pattern, script.replacement, tuple(map(self._scope.expand, script.trims)))

    def _chains(self, texts: Sequence[Passage], rules: dict[int, Rule]) -> list[_Chain]:
        scripts = {index: self._scripts[index] for index in rules}
        digests = {index: _digest(rule) for index, rule in rules.items()}
        names = _digest((self._scope.char, self._scope.user))
        # Between two of these depths, the same scripts apply.
        edges = sorted({edge for s in scripts.values() for edge in (s.min_depth, s.max_depth + 1)})
        known: dict[tuple[int, int | None], _Chain] = {}
        chains = []
        for _, placement, depth in texts:
            key = placement, None if depth is None else bisect_right(edges, depth)
            if key not in known:
                chosen = [
                    index
                    for index, script in scripts.items()
                    if placement in script.placements and script.reaches(depth)
                ]
                digest = hashlib.sha256(names + b"".join(map(digests.__getitem__, chosen)))
                known[key] = _Chain(frozenset(chosen), digest.digest())
            chains.append(known[key])
        return chains

    def _run(self, rules: dict[int, Rule], jobs: list[_Job]) -> None:
        deadline = time.thread_time() + REWRITE_SECONDS
        with Sandbox(PROGRAM) as sandbox:
            for index, rule in rules.items():
                reached = [job for job in jobs if job.text and index in job.chain.scripts]
                if not reached:
                    continue
                room_chars = MAX_TOTAL_ADDED_CHARS - sum(len(j.text) - len(j.before) for j in jobs)
                try:
                    self._apply(sandbox, rule, reached, deadline, room_chars)
                except RanAway:
                    _RUNAWAYS.add((self._scope.chat_seed, rule.pattern))
                    self._stopped[index] = self._scripts[index].name
                    for job in reached:
                        job.steady = False

    def _apply(
        self, sandbox: Sandbox, rule: Rule, jobs: list[_Job], deadline: float, room_chars: int
    ) -> None:
        """Change every job's text or, if the script runs away, none."""
        wary = len(self._stopped) >= PATIENCE or (self._scope.chat_seed, rule.pattern) in _RUNAWAYS
        seconds = RETRY_SECONDS if wary else TEXT_SECONDS
        found = matches(sandbox, rule, [j.text for j in jobs], seconds=seconds, deadline=deadline)
        changed = []
        for job, pieces in zip(jobs, found, strict=True):
            if not pieces:
                continue
            for place in range(1, len(pieces), 2):
                if has_macros(pieces[place]):
                    job.steady = job.steady and is_steady(pieces[place])
                    pieces[place] = self._scope.expand(pieces[place])
                    job.steady = job.steady and not self._scope.allowance.passed
                    if time.thread_time() > deadline:
                        raise RanAway
            text = joined(pieces)
            room_chars -= len(text) - len(job.text)
            if room_chars < 0 or len(text) > len(job.before) + MAX_ADDED_CHARS:
                raise RanAway
            changed.append((job, text))
        for job, text in changed:
            job.text = text


def _digest(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value).encode()).digest()
