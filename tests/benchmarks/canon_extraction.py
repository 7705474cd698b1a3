"""The side model on one scene of a play: `python -m tests.benchmarks.canon_extraction [LINE]`.

It uses the configured model, and `hamlet.txt` from beside the repository. The whole play is read
for its names, and the scene that holds LINE is extracted. Every claim is printed, since one that
passes the audit may still be wrong.
"""

import asyncio
import sys
import tempfile
import time
from dataclasses import replace

import sqlalchemy as sa
from structlog.testing import capture_logs

from engine.canon import claims, library
from engine.canon.extraction.auditing import told
from engine.canon.extraction.checking import Checker
from engine.canon.names import read_names
from engine.canon.reading.work_reader import read_work
from engine.canon.work import Text
from engine.config import load_config
from engine.files import decoded
from engine.models.tables import model_calls
from engine.play.canon import extracting
from tests.support.canon_storing import store
from tests.support.corpus import SHARED
from tests.support.list_stage import ListStage, host_at

PLAY = SHARED / "benchmarks" / "canon" / "hamlet.txt"
# Three people, of whom one comes late and one leaves early.
USUAL_LINE = 800


async def main(line: int) -> None:
    lines = decoded(PLAY.read_bytes(), PLAY.name).splitlines()
    work, seat = read_work([Text(PLAY.name, tuple(lines))]), host_at("benchmark")
    [scene] = [one for one in work.scripts[0].scenes if one.first <= line <= one.last]
    script = replace(work.scripts[0], scenes=(scene,))
    with tempfile.TemporaryDirectory() as folder:
        config = load_config().model_copy(update={"database_url": f"sqlite:///{folder}/canon.db"})
        engine = await ListStage().start_engine(config)
        try:
            await store(engine.db, "server", "whole", work)
            whole = await extracting.estimate(engine, seat, "whole")
            print(f"The whole play: {whole.left} stretches, {cost(whole)}.")
            part = replace(work, scripts=(script,), ties=())
            canon = (await store(engine.db, "server", "scene", part)).canon
            print(f"{scene.title}, lines {scene.first}-{scene.last}, with {config.side}")
            print(f"Estimated: {cost(await extracting.estimate(engine, seat, 'scene'))}.")
            started = time.monotonic()
            await (await extracting.begin(engine, seat, "scene"))
            seconds = time.monotonic() - started
            async with engine.db.read() as tx:
                tokens = map(sa.func.sum, model_calls.c["prompt_tokens", "completion_tokens"])
                calls, sent, written = await tx.row(sa.select(sa.func.count(), *tokens))
                checker = Checker(script, await read_names(tx, canon.id))
                [listed] = await library.scripts_of(tx, canon.id)
                made = await claims.of_script(tx, listed.id)
                print(await extracting.progress(tx, canon))
            print(f"Spent: {calls} calls, {sent} tokens in and {written} out, in {seconds:.0f} s.")
            for one in made:
                print(f"{one.first}-{one.last} {one.kind}: {told(one, checker)}")
                print(f"    {one.fault or 'Passes.'}")
            audit = await extracting.audit(engine, seat, "scene")
            kinds = ", ".join(f"{k} {n.passed}/{n.total}" for k, n in audit.kinds.items())
            print(f"Audit: {audit.passed} of {audit.total} pass ({kinds}).")
            ties = await extracting.audit(engine, seat, "whole")
            print(f"Ties that code found in the whole play: {ties.passed} of {ties.total} pass.")
            for failure in ties.failures:
                print(f"    {failure.first}: {failure.text} {failure.cause}")
        finally:
            await engine.close()


def cost(estimate: extracting.Estimate) -> str:
    return f"{estimate.calls} calls, {estimate.tokens_in} tokens in and {estimate.tokens_out} out"


if __name__ == "__main__":
    with capture_logs():
        asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else USUAL_LINE))
