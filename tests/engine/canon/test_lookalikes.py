from engine.canon.lookalikes import merge_notes
from engine.canon.names import Alias, Names, Person


def notes_on(*labels: str) -> list[str]:
    return merge_notes(
        Names(
            Person(
                at,
                text,
                "named",
                "",
                "",
                (Alias(at, at, text, "name", True, "", "", "", 0, "source"),),
            )
            for at, text in enumerate(labels)
        )
    )


def test_the_end_of_a_double_surname_is_no_lookalike():
    assert notes_on("司马将军", "马将军") == []
    assert len(notes_on("老马将军", "马将军")) == 1
