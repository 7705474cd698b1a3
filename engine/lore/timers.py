"""Sticky entries and cooldowns, counted in messages."""

from collections.abc import Mapping

from engine.lore.stack import Stack


class Timers:
    """Stored as how many messages the chat had when each timed entry last fired."""

    def __init__(self, stack: Stack, carried: object, message_count: int) -> None:
        self._stack, self._now = stack, message_count
        self.running: dict[str, int] = {}
        self.sticky: set[int] = set()
        self.cooling: set[int] = set()
        for name, began in carried.items() if isinstance(carried, Mapping) else ():
            if not isinstance(began, int) or began >= message_count:
                continue
            for index in stack.timed.get(name, ()):
                rules = stack.entries[index].rules
                if message_count <= began + rules.sticky + rules.cooldown:
                    self.running[name] = began
                    sticks = message_count <= began + rules.sticky
                    (self.sticky if sticks else self.cooling).add(index)

    def start(self, index: int) -> None:
        """A timer that is running is not begun again."""
        if name := self._stack.timer_names.get(index):
            self.running.setdefault(name, self._now)
