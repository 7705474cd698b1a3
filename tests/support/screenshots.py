"""Renders the simulator's channels and responses as PNGs, at desktop and phone width.

Needs the extra `screenshots` and Chromium on PATH. The result is simcord's likeness of Discord.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partialmethod
from importlib.util import find_spec
from pathlib import Path

import pytest
from simcord.actors import MemberActor
from simcord.builders import ChannelHandle, UserHandle

VIEWPORTS = {"desktop": (960, 720), "phone": (390, 844)}

_BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)

needs_browser = pytest.mark.skipif(
    _BROWSER is None or find_spec("playwright") is None,
    reason="Screenshots need the extra `screenshots` and Chromium.",
)


async def screenshot(
    channel: ChannelHandle,
    viewer: MemberActor | UserHandle,
    stem: Path,
    *,
    only: object = None,
    height: int | None = None,
) -> list[Path]:
    """Write `<stem>-desktop.png` and `<stem>-phone.png`, and return their paths.

    They show the end of the channel as the viewer sees it, their ephemeral messages included, or
    `only` one message, response or modal. Give a `height` when that is taller than a screen.
    """
    stem.parent.mkdir(parents=True, exist_ok=True)
    layout = "channel" if only is None else "message"
    paths = []
    backend = channel._env.backend
    avatars = {
        url: ("avatar.png", picture)
        for message in backend.messages[channel.id].values()
        if (url := message.author_avatar) and (picture := backend.cdn.get(url))
    }
    with _preview_shims():
        preview = channel._env.preview(channel, viewers=[viewer], layout=layout, assets=avatars)
        async with preview:
            for device, (width, screen_height) in VIEWPORTS.items():
                path = stem.with_name(f"{stem.name}-{device}.png")
                await preview.screenshot(
                    path,
                    target=only,
                    mode="viewport" if only is None else "surface",
                    viewport=(width, height or screen_height),
                    allow_incomplete=True,
                )
                paths.append(path)
    return paths


@contextmanager
def _preview_shims() -> Iterator[None]:
    from playwright.async_api import BrowserType
    from simcord.preview import _messages

    is_member = _messages._user_allowed

    def is_member_or_webhook(preview, page, user_id: int) -> bool:
        # simcord takes a webhook for a member who has left, and gives up on the picture.
        return is_member(preview, page, user_id) or preview.env.backend.get_user(user_id).bot

    with pytest.MonkeyPatch.context() as monkeypatch:
        launch = partialmethod(BrowserType.launch, executable_path=_BROWSER)
        monkeypatch.setattr(BrowserType, "launch", launch)
        monkeypatch.setattr(_messages, "_user_allowed", is_member_or_webhook)
        yield
