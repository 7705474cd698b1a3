"""Other people's files, which tests read from beside the repository and never copy."""

import json
from pathlib import Path
from typing import Any

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
CORPUS = SHARED / "corpus"

_MANIFEST = CORPUS / "manifest.json"

needs_corpus = pytest.mark.skipif(
    not _MANIFEST.is_file(), reason="the corpus of published files is not in ../shared/corpus"
)


def manifest() -> list[dict[str, Any]]:
    """A row per file, with its `path`, `kind`, `format` and `expected`; none without the corpus."""
    return json.loads(_MANIFEST.read_bytes())["files"] if _MANIFEST.is_file() else []


def corpus_cards() -> list[Path]:
    return [CORPUS / row["path"] for row in manifest() if row["kind"] == "card"]


def corpus_lorebooks() -> list[Path]:
    return [CORPUS / row["path"] for row in manifest() if row["kind"] == "lorebook"]
