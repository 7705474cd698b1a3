"""What the lead is told of its tools, besides their own descriptions."""

from engine.prompt.templates import render


def guide() -> str:
    return render(__package__, "guide")
