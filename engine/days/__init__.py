"""Days: plans, events, settlement, and the memory that is derived from them."""
