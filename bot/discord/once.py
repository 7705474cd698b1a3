"""Keeps discord.py from sending a webhook's post again, which it does after a 5xx or a reset.

The first may have been made all the same, so the stage looks before anything is sent again.
"""

import copy
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

import aiohttp
import discord

# aiohttp would wait five minutes for an answer, and the channel with it. The wait at the gate
# is not counted.
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=20, sock_read=20)


class MaybePosted(aiohttp.ClientError):
    """Discord did not say whether it made the post."""


def sending_once(webhook: discord.Webhook) -> discord.Webhook:
    """The same webhook, which raises `MaybePosted` where it would have tried again."""
    twin = copy.copy(webhook)
    twin.session = cast(aiohttp.ClientSession, _Session(webhook.session))
    return twin


class _Session:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session

    @asynccontextmanager
    async def request(self, *what: Any, **how: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._session.request(*what, **how, timeout=_TIMEOUT) as response:
                if response.status >= 500:
                    raise MaybePosted(f"status {response.status}")
                yield response
        except OSError as error:
            raise MaybePosted(type(error).__name__) from None
