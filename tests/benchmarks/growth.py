"""How much the database grows with each turn of the load benchmark's story."""

import asyncio

import sqlalchemy as sa

from engine.store.database import Database, address
from tests.benchmarks.load_rig import arguments, running

WARM_UP = 10


async def size_bytes(url: str) -> int:
    is_sqlite = address(url).get_backend_name() == "sqlite"
    query = (
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        if is_sqlite
        else "SELECT pg_database_size(current_database())"
    )
    db = await Database.open(url)
    try:
        async with db.read() as tx:
            return await tx.value(sa.text(query))
    finally:
        await db.close()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    parser.set_defaults(channels=10, servers=10)
    options, sizes = parser.parse_args(), []
    with running(options, {"GREENROOM_TURNS_PER_MINUTE": "off"}) as rig:
        for rounds in (WARM_UP, options.rounds):
            for _ in range(rounds):
                rig.replies(rig.post(rig.seats))
            rig.settle()
            sizes.append(asyncio.run(size_bytes(rig.bot.database_url)))
    turns = options.rounds * options.channels
    print(f"{(sizes[1] - sizes[0]) / turns / 1000:.1f} KB a turn, over {turns} turns")


if __name__ == "__main__":
    main()
