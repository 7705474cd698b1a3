"""Where the bundled cards and the migrations are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries both folders inside the package; a checkout keeps them at its top.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

CARDS = _ROOT / "cards"
MIGRATIONS = _ROOT / "migrations"
