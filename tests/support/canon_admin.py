"""Small sources for the tests of canon's commands."""

import io
import zipfile

PLAY = """\
THE SALT MILL

DRAMATIS PERSONAE

ODA, a ferrywoman.
WICK, son to Oda.
MARLOW, the miller.

ACT I

SCENE I. The landing.

[Enter ODA and WICK]

ODA. I have rowed this river for thirty years, and it has never once thanked me.

WICK. Mother, the silver bell is gone from its hook.

ODA. Then we shall ring a saucepan, my boy, until I can find it.

[Exeunt]

SCENE II. The mill.

[Enter MARLOW and STRANGER]

MARLOW. I ground the bell to powder, and Old Salty helped me.

STRANGER. Then the eels will wake before the harvest.

[Exeunt]

ACT II

SCENE I. The landing at night.

[Enter ODA and MARLOW]

ODA. I burned your windmill, Marlow, and I would do it again.

MARLOW. Then we are even.

[Exeunt]

SCENE II. The far bank.

[Enter WICK]

WICK. No one is left to row.

[Exit]
"""


def talk(*speakers: str, about: str = "the tide") -> str:
    """A `Name: line` script in which each speaks three times."""
    turns = [(who, turn) for turn in ("first", "second", "third") for who in speakers]
    return "".join(f"{who}: This is my {turn} thought about {about}.\n" for who, turn in turns)


def zip_of(files: dict[str, str | bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return output.getvalue()
