"""Which models a provider has, and how much each can read."""

import re
from typing import Any

import openai

from engine.models.events import number_at
from engine.models.profiles import Profile
from engine.models.request import ModelError, ModelInfo

# llama.cpp's `n_ctx_train` is left out: it is what the model could read, not what the server takes.
_CONTEXT_FIELDS = (
    "top_provider.context_length",  # OpenRouter
    "context_length",
    "max_model_len",  # vLLM
    "context_window",  # Groq
    "max_input_tokens",  # Anthropic
    "max_context_length",  # Mistral
    "meta.n_ctx",  # llama.cpp
)
_MAX_OLLAMA_LOOKUPS = 50


async def fetch_models(client: openai.AsyncOpenAI, profile: Profile) -> list[ModelInfo]:
    headers = {
        name: text.format(key=client.api_key) for name, text in profile.listing_headers.items()
    }
    page = await client.get("/models", cast_to=object, options={"headers": headers})
    rows = page.get("data") or [] if isinstance(page, dict) and "data" in page else page
    if not isinstance(rows, list):
        raise ModelError("broken", detail=f"This is not a list of models: {str(page)[:200]}")
    rows = [row for row in rows if isinstance(row, dict) and isinstance(row.get("id"), str)]
    sizes = {row["id"]: number_at(row, *_CONTEXT_FIELDS) for row in rows}

    # These servers sign their rows, which gives them away on any port.
    owners = {str(row.get("owned_by")) for row in rows} | {profile.context_source}
    if "koboldcpp" in owners:
        size = number_at(await _native(client, "/api/extra/true_max_context_length"), "value")
        sizes = {model: size or sizes[model] for model in sizes}
    elif "llamacpp" in owners:
        size = number_at(await _native(client, "/props"), "default_generation_settings.n_ctx")
        sizes = {model: sizes[model] or size for model in sizes}
    elif owners & {"ollama", "library"}:
        sizes |= await _ollama_sizes(client, list(sizes)[:_MAX_OLLAMA_LOOKUPS])
    return [ModelInfo(model, size) for model, size in sizes.items()]


async def _ollama_sizes(client: openai.AsyncOpenAI, models: list[str]) -> dict[str, int | None]:
    """Ollama tells the size in force only for a loaded model, or one whose Modelfile sets it."""
    loaded = (await _native(client, "/api/ps")).get("models") or []
    running = {row.get("name"): row for row in loaded if isinstance(row, dict)}
    sizes = {model: number_at(running.get(model), "context_length") for model in models}
    for model in models:
        if sizes[model] is None:
            shown = await _native(client, "/api/show", {"model": model})
            if match := re.search(r"num_ctx\s+(\d{1,9})", str(shown.get("parameters"))):
                sizes[model] = int(match[1])
    return sizes


async def _native(
    client: openai.AsyncOpenAI, path: str, body: dict[str, str] | None = None
) -> dict[str, Any]:
    """A page of the server's own API, beside `/v1`. Empty if it has no such page."""
    url = str(client.base_url).rstrip("/").removesuffix("/v1") + path
    options: openai.RequestOptions = {"max_retries": 0}
    try:
        if body is None:
            page = await client.get(url, cast_to=object, options=options)
        else:
            page = await client.post(url, cast_to=object, body=body, options=options)
    except (openai.APIError, ValueError):
        return {}
    return page if isinstance(page, dict) else {}
