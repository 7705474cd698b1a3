"""Renders the simulator's channels and responses as PNGs, at desktop and phone width.

Needs `simcord[screenshot]` and a Chromium on PATH. The result is simcord's likeness of Discord.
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
    reason="Screenshots need simcord[screenshot] and Chromium.",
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
    with _installed_browser():
        async with channel._env.preview(channel, viewers=[viewer], layout=layout) as preview:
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
def _installed_browser() -> Iterator[None]:
    from playwright.async_api import BrowserType

    with pytest.MonkeyPatch.context() as monkeypatch:
        launch = partialmethod(BrowserType.launch, executable_path=_BROWSER)
        monkeypatch.setattr(BrowserType, "launch", launch)
        yield
