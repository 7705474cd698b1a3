"""The story engine. What this module names is the public API; docs/architecture.md describes it."""

from engine.cards.reader import read_card
from engine.config import Config
from engine.errors import BadFile, PlayError
from engine.lore.reader import read_lorebook

__all__ = ["BadFile", "Config", "PlayError", "read_card", "read_lorebook"]
