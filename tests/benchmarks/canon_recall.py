"""Hits, leaks and false hits of canon's recall, with no model at import.

    python -m tests.benchmarks.canon_recall [QUESTIONS.json ...] [--left-out] [--fit]

With no file, it scores the shared questions on Hamlet and this folder's. `--left-out` scores each
of the sets that are fitted to with weights from the others alone. `--fit` rewrites the weights that
Greenroom ships. Both need the extra `fitting`.
"""

import argparse
import asyncio
import json
from dataclasses import asdict
from pathlib import Path

from engine.canon.recall import weighing
from engine.canon.recall.inquiry import Said
from engine.canon.recall.recollecting import recollect
from engine.canon.recall.telling import Teller
from engine.store.database import Database
from tests.benchmarks.canon_cases import CANON, OWN, figures, load, score
from tests.benchmarks.canon_fitting import asked_of, fit
from tests.benchmarks.table_talk import episode

FITTED_TO = [
    CANON / "questions.json",
    *sorted(OWN.glob("*-*.json")),
]
NEVER_FITTED = [OWN / "sanguo.json"]


async def table_talk(db: Database) -> None:
    """Lines of an unrelated game, said to the first character. None should bring anything."""
    as_whom = (await load(db, FITTED_TO[0]))[0].standpoint
    teller, lines, quoted, denied = Teller(as_whom, ""), episode(), 0, 0
    async with db.read() as tx:
        for _, text in lines:
            found = await recollect(tx, as_whom, Said(text))
            quoted, denied = quoted + bool(found.evidence), denied + bool(teller.gaps(found))
    print(f"table-talk: of {len(lines):,} lines, {quoted} bring lines and {denied} a note")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="*", type=Path)
    parser.add_argument("--left-out", action="store_true")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    db = await Database.open("sqlite://")
    if options.fit or options.left_out:
        sets = {path: await load(db, path) for path in FITTED_TO}
        asked = {path: await asked_of(db, cases) for path, cases in sets.items()}
        for path, cases in sets.items() if options.left_out else ():
            scales = await fit(db, [one for p, some in asked.items() if p != path for one in some])
            print(f"{path.name}, left out: {figures(await score(db, cases, scales))}")
        if options.fit:
            scales = await fit(db, [one for some in asked.values() for one in some])
            weighing.WEIGHTS.write_text(json.dumps(asdict(scales), indent=2) + "\n", "utf-8")
    for path in options.questions or [*FITTED_TO, *NEVER_FITTED]:
        print(f"{path.name}: {figures(await score(db, await load(db, path)))}")
    if not options.questions:
        await table_talk(db)
    await db.close()


if __name__ == "__main__":
    asyncio.run(main())
