"""Which of a parcel's files are left unopened, for where they lie in SillyTavern's folders."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.archive import layout as world_layout
from engine.files import quoted
from engine.locales import tr, tr_later
from engine.zips import is_litter

_SECRETS = re.compile(r"secrets( \(\d+\))?\.json(\.\w+)?|cookie-secret\.txt", re.IGNORECASE)
_DEEPEST = 32
_LIBRARY = {"characters", "chats", "worlds"}
_PICTURES = tr_later("Pictures that are not cards have no use here.")
_TEXT_COMPLETION = tr_later("These are for Text Completion, and Greenroom uses Chat Completion.")
_LOOKS = tr_later("These change how SillyTavern looks.")
_SCRIPTS = tr_later("Extensions and scripts are never run here.")
_GROUPS = tr_later(
    "Groups are not read. A group's chat can be imported alone, to go on with one card."
)
_PROGRAM = tr_later("These belong to SillyTavern itself.")
_UNUSED = {
    "thumbnails": _PICTURES,
    "backgrounds": _PICTURES,
    "user avatars": _PICTURES,
    "assets": tr_later("Sounds, models and other assets have no use here."),
    "user": tr_later("Galleries, attachments and the Data Bank are not read."),
    "backups": tr_later(
        "These are SillyTavern's backups. A chat among them can be imported alone."
    ),
    "vectors": tr_later("Search indexes are made from the chats, and are not needed."),
    "textgen settings": _TEXT_COMPLETION,
    "koboldai settings": _TEXT_COMPLETION,
    "novelai settings": _TEXT_COMPLETION,
    "instruct": _TEXT_COMPLETION,
    "context": _TEXT_COMPLETION,
    "themes": _LOOKS,
    "movingui": _LOOKS,
    "extensions": _SCRIPTS,
    "quickreplies": _SCRIPTS,
    "groups": _GROUPS,
    "group chats": _GROUPS,
}


class Layout:
    def __init__(self, paths: Sequence[str]) -> None:
        inside: dict[str, set[str]] = defaultdict(set)
        # Finder's `__MACOSX` mirrors the real folders, and would pass for another user's.
        for path in (one for one in paths if not _is_litter(one)):
            for folder, name in _steps(path):
                inside[folder].add(name.lower())
        users = {folder for folder, names in inside.items() if _is_user_folder(names)}
        self._users = {
            u for u in users if not any(above in users for above, _ in _steps(u[:-1]) if u)
        }
        usual = sorted(u for u in self._users if f"/{u.lower()}".endswith("/default-user/"))
        # Other people's chats and personas are not brought in along with one's own.
        self._chosen = set(usual[:1]) or (self._users if len(self._users) == 1 else set())
        self._data = {_parent(user) for user in self._users if user}
        self._programs = {f for f, names in inside.items() if {"server.js", "public"} <= names}
        self._worlds = {
            f for f, names in inside.items() if {world_layout.MANIFEST, "canon"} <= names
        }

    def unopened(self, path: str, *, lone: bool) -> str:
        """Why the file is passed over without a look, if it is."""
        if _SECRETS.fullmatch(path.rpartition("/")[2]):
            return tr("It holds API keys, so it is never opened.")
        if not lone and _is_litter(path):
            return tr("Hidden files, and those that a file manager leaves, are not read.")
        in_program = False
        for folder, name in () if lone else _steps(path):
            if folder in self._worlds:
                return tr(
                    "It is a world that Greenroom exported. Whoever runs the bot can make a chat of"
                    " it with `greenroom world import`."
                )
            if folder in self._chosen:
                if folder + name != path and name.lower() in _UNUSED:
                    return tr(_UNUSED[name.lower()])
                in_program = False
            elif folder in self._users:
                return tr(
                    "{folder} is one of several users' folders. Import it by itself.",
                    folder=quoted(folder),
                )
            elif folder in self._data and name.startswith("_") and folder + name != path:
                return tr(_PROGRAM)
            in_program |= folder in self._programs and folder not in self._chosen
        return tr(_PROGRAM) if in_program else ""


def folder_of(path: str) -> str:
    """The name of the folder that a file lies in."""
    return path.rpartition("/")[0].rpartition("/")[2]


def _is_litter(path: str) -> bool:
    return any(name.startswith(".") or is_litter(name) for _, name in _steps(path))


def _is_user_folder(names: set[str]) -> bool:
    known = len(names & (_LIBRARY | _UNUSED.keys() | {"openai settings"}))
    return bool(names & _LIBRARY) and ("settings.json" in names or known > len(_LIBRARY) + 1)


def _steps(path: str) -> Iterator[tuple[str, str]]:
    """Each folder on the way to a file, with its slash, and the name that is taken there."""
    folder = ""
    for name in path.split("/", _DEEPEST):
        yield folder, name
        folder += f"{name}/"


def _parent(folder: str) -> str:
    return folder[: folder[:-1].rfind("/") + 1]
