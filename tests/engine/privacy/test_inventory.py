import importlib
from pathlib import Path

import engine
from engine.privacy import inventory
from engine.store.schema import metadata

ROOT = Path(engine.__file__).parent
for path in ROOT.rglob("*tables.py"):
    importlib.import_module(".".join(path.relative_to(ROOT.parent).with_suffix("").parts))

SIGNED = {*inventory.OWN, *inventory.SIGNED, *inventory.SPECIAL}
PERSONAL = {*SIGNED, *inventory.PROSE, *inventory.COPIES}


def test_every_table_is_either_erased_from_or_declared_impersonal():
    assert PERSONAL ^ set(inventory.IMPERSONAL) == set(metadata.tables)


def test_every_column_that_says_whose_a_row_is_is_known():
    for name, table in metadata.tables.items():
        for column in table.c:
            if column.name.endswith(("player_id", "_by")):
                assert name in SIGNED or column.name in inventory.PROSE.get(name, ()), column
