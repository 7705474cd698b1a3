"""Distinct types for ids. Those from a front end are text; the database numbers its own."""

from typing import NewType

ServerId = NewType("ServerId", str)
PlaceId = NewType("PlaceId", str)
PlayerId = NewType("PlayerId", str)

ChatId = NewType("ChatId", int)
BranchId = NewType("BranchId", int)
NodeId = NewType("NodeId", int)
InputId = NewType("InputId", int)
