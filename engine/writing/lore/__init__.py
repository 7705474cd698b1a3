"""A chat's own lore, which the lead writes, and the gate that its changes must pass."""
