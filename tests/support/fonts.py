"""Tests of pictures, on machines with and without a font for Chinese."""

import pytest

from engine import fonts


def need_chinese_font() -> None:
    if len(fonts.installed().faces) < 2:
        pytest.skip("No CJK font is installed.")


def without_chinese_font(monkeypatch) -> fonts.Fonts:
    bundled = fonts.Fonts(fonts.installed().faces[:1])
    monkeypatch.setattr(fonts, "installed", lambda: bundled)
    return bundled
