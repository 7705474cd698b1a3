import pytest

from engine.prompt.agency import Guard
from engine.prompt.first_words import first_words


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("*Oda unties the boat an", "*Oda unties the boat"),
        ("The door creaks open as you draw your", "The door creaks open as"),
        ("Oda looks on while Ada pays the", "Oda looks on while"),
        ("渡口的雾慢慢散开你拔出剑", "渡口的雾慢慢散开"),
        ("Oda unties", ""),
        ("Ada draws her sword and", ""),
        ("You draw your sword and", ""),
        ("Bram leans on the rail and", ""),
        ("Drawing the sword at last, ", ""),
        ('"I will pay the toll now', ""),
        ("Oda: the boat is yours to", ""),
        ("<options>\nPay the toll now ", ""),
        ("你拔出了那把长剑", ""),
    ],
)
def test_only_narration_that_stops_short_of_everyone_else_is_shown_early(raw, shown):
    assert first_words(raw, Guard(["Ada"]), speaker="Oda", others=["Bram"]) == shown
