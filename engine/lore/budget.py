"""How much of the lore that is called for there is room for."""

from engine.lore.stack import Ready
from engine.models.tokens import estimate_tokens

# Macros can make each entry huge, so only this much beyond the budget is expanded and measured.
_MOST_CHARS_READ = 2_000_000
_CHARS_PER_ENTRY = 200


class Budget:
    """Passes over an entry that does not fit. An `exact` one closes at the first such instead."""

    def __init__(self, tokens: int, *, overdraft_tokens: int, exact: bool = False) -> None:
        self.spent = 0
        self.closed = False
        self._tokens, self._overdraft_tokens, self._exact = tokens, overdraft_tokens, exact
        self._chars_left = _MOST_CHARS_READ + 20 * tokens

    @property
    def worn_out(self) -> bool:
        return self._chars_left < 0

    def refusal(self, one: Ready, content: str) -> str:
        """Why there is no room for the entry's expanded content. Empty if it is admitted."""
        self._chars_left -= len(content) + len(one.entry.content) + _CHARS_PER_ENTRY
        # SillyTavern sends no titles.
        titled = one.entry.title and not self._exact
        tokens = estimate_tokens(f"{one.entry.title}: {content}" if titled else content) + 1
        most = self._tokens + (self._overdraft_tokens if one.rules.ignore_budget else 0)
        if self.spent + tokens <= most:
            self.spent += tokens
            return ""
        self.closed = self._exact
        return f"; left out, as its {tokens:,} tokens pass what is left of a budget of {most:,}"
