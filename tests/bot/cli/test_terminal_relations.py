"""A circle in piped play."""


def test_a_circle_is_listed_and_its_picture_saved(greenroom, with_model, folder):
    lines = ("I sit.", "/play relations", "/file", "/play relations maud")

    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    assert "Hetty's circle" in out and "Maud — sister · from card" in out
    assert "Ada (you) — trust 0" in out and "Evidence: Maud" in out and "Maud's circle" in out
    assert (folder / "relations.png").read_bytes().startswith(b"\x89PNG")
