"""Getting the try-out model's file: from the cache, a folder, or the Hugging Face hub."""

import hashlib
import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

import httpx2
import platformdirs
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils.tqdm import tqdm

from engine.errors import PlayError
from engine.models.local_convert import SOURCE_FILES, convert

_REMEDY = "Or run `greenroom setup` to choose a provider."


class _Progress(tqdm):
    """Drawn in a log too, where minutes of silence would look like a hang."""

    def __init__(self, *args: Any, **options: Any) -> None:
        options |= {"disable": False, "mininterval": 1}
        super().__init__(*args, **options)  # type: ignore[no-untyped-call]


def model_file(name: str) -> Path:
    """A GGUF file for a path to one, `owner/repo/file.gguf`, or a SmolLM2 repository or folder."""
    source = Path(name).expanduser()
    if source.suffix == ".gguf":
        if source.is_file():
            return source
        if source.is_absolute() or len(source.parts) < 3:
            raise PlayError(f"There is no file {name}.", remedy="Check `GREENROOM_LOCAL_MODEL`.")
        owner, repository, file = name.split("/", 2)
        return _download(f"{owner}/{repository}", file)

    origin = str(source.resolve()) if source.is_dir() else name
    digest = hashlib.sha256(origin.encode()).hexdigest()[:12]
    cache = platformdirs.user_cache_path("greenroom", appauthor=False) / "models" / digest
    target = cache / f"{Path(origin).name}.gguf"
    if target.is_file():
        return target

    files = {
        file: source / file if source.is_dir() else _download(name, file) for file in SOURCE_FILES
    }
    try:
        cache.mkdir(parents=True, exist_ok=True)
        # Moved into place when whole, so an interrupted or second run never sees half a model.
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch, target.name)
            convert(files, draft, progress=sys.stderr.isatty())
            draft.replace(target)
    except OSError as error:
        raise PlayError(
            f"The try-out model could not be prepared: {error}.",
            remedy=f"Check its files, and that {cache} has room. {_REMEDY}",
        ) from error
    return target


def _download(repository: str, file: str) -> Path:
    # It would advise a token that public models do not need.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(repository, file, tqdm_class=_Progress))
    except (OSError, httpx2.HTTPError, HFValidationError, RuntimeError) as error:
        raise PlayError(
            f"The try-out model {repository} could not be downloaded ({type(error).__name__}).",
            remedy="Check the connection, the free disk space and `GREENROOM_LOCAL_MODEL`, and try "
            f"again; `HF_ENDPOINT` names a mirror. {_REMEDY}",
        ) from error
