"""What turns texts into vectors: the provider's embedding model, or one on this machine."""

import asyncio
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol

import platformdirs
from numpy.typing import ArrayLike

from engine.config import Config
from engine.errors import PlayError
from engine.locales import tr, tr_later
from engine.models.calls import Models, Occasion
from engine.models.request import ModelError

LOCAL = "local"
USUAL_LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"

_REMEDY = tr_later("Check `GREENROOM_EMBEDDINGS`. Without it, recall goes by words alone.")


class EmbeddingFailed(PlayError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(
            tr("The embedding model {name} gave no vectors: {cause}", name=name, cause=cause),
            remedy=tr(_REMEDY),
        )


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Stored with each vector, so that two models' are never compared."""

    @property
    def at_once(self) -> int:
        """How many texts to give it in one call."""

    async def embed(self, texts: Sequence[str], occasion: Occasion) -> Sequence[ArrayLike]:
        """Raises `EmbeddingFailed`."""


def embedder_for(config: Config, models: Models) -> Embedder | None:
    where, _, model = config.embeddings.partition(":")
    if where.strip().casefold() != LOCAL:
        return ProviderEmbedder(config.embeddings, models) if config.embeddings else None
    if find_spec("fastembed") is None:
        raise PlayError(
            tr("`GREENROOM_EMBEDDINGS` asks for a local model, and fastembed is not installed."),
            remedy=tr("Install Greenroom with its `embeddings` extra, or leave the setting empty."),
        )
    return LocalEmbedder(model.strip() or USUAL_LOCAL_MODEL)


@dataclass(frozen=True, slots=True)
class ProviderEmbedder:
    name: str
    models: Models
    # Some providers take no more than this in one request.
    at_once: int = 10

    async def embed(self, texts: Sequence[str], occasion: Occasion) -> Sequence[ArrayLike]:
        try:
            return await self.models.embed(self.name, texts, occasion)
        except ModelError as error:
            raise EmbeddingFailed(self.name, f"{error.kind}. {error.detail}".strip()) from error


class LocalEmbedder:
    """Downloads and loads its model when first asked, on one core and off the event loop."""

    at_once = 16

    def __init__(self, model: str) -> None:
        self.name = f"{LOCAL}:{model}"
        self._model_name = model
        self._loading: asyncio.Future[Any] | None = None

    async def embed(self, texts: Sequence[str], occasion: Occasion) -> Sequence[ArrayLike]:
        try:
            model = await self._model()
            # Singly, since a batch is padded to its longest text.
            return await asyncio.to_thread(lambda: list(model.embed(texts, batch_size=1)))
        except Exception as error:  # The hub and the runtime raise classes of their own.
            raise EmbeddingFailed(self.name, f"{type(error).__name__}: {error}") from error

    async def _model(self) -> Any:
        """A caller that gives up leaves the loading to go on."""
        if self._loading is None:
            self._loading = _in_daemon_thread(self._model_name)
        try:
            return await asyncio.shield(self._loading)
        except Exception:
            self._loading = None
            raise


def _in_daemon_thread(model: str) -> asyncio.Future[Any]:
    """An executor's thread would keep the program from ending until the download had."""
    loading: Future[Any] = Future()

    def load() -> None:
        try:
            loading.set_result(_load(model))
        except Exception as error:
            loading.set_exception(error)

    threading.Thread(target=load, name="embedder", daemon=True).start()
    return asyncio.wrap_future(loading)


def _load(model: str) -> Any:
    """One of fastembed's own models, or any repository that has `onnx/model.onnx`."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    # It would advise a token that public models do not need.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if model.lower() not in {one["model"].lower() for one in TextEmbedding.list_supported_models()}:
        # The vectors have the model's own size, whatever `dim` says.
        source = ModelSource(hf=model)
        TextEmbedding.add_custom_model(model, PoolingType.MEAN, True, source, dim=0)
    cache = platformdirs.user_cache_path("greenroom", appauthor=False) / "embeddings"
    return TextEmbedding(model, cache_dir=str(cache), threads=1)
