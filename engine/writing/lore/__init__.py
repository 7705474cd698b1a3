"""A chat's own lore, which the lead writes, and the gate that its changes must pass."""

from engine.writing.lore.carrying import carry_lore

__all__ = ["carry_lore"]
