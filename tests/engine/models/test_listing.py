import pytest

from engine.models.request import ModelError, ModelInfo


async def test_context_sizes_come_from_the_list(server, caller):
    server.models = [
        {"id": "openrouter", "context_length": 9_000, "top_provider": {"context_length": 8_000}},
        {"id": "vllm", "max_model_len": 4_096},
        {"id": "silent", "context_length": None},
        {"object": "no id"},
    ]
    assert await caller.provider.list_models() == [
        ModelInfo("openrouter", 8_000),
        ModelInfo("vllm", 4_096),
        ModelInfo("silent", None),
    ]


@pytest.mark.parametrize(
    ("owner", "pages", "size"),
    [
        ("llamacpp", {"/props": {"default_generation_settings": {"n_ctx": 2_048}}}, 2_048),
        ("llamacpp", {}, None),
        ("koboldcpp", {"/api/extra/true_max_context_length": {"value": 6_144}}, 6_144),
        ("library", {"/api/ps": {"models": [{"name": "m", "context_length": 4_096}]}}, 4_096),
        ("library", {"/api/show": {"parameters": "top_k 20\nnum_ctx   12288"}}, 12_288),
        ("library", {"/api/show": {"model_info": {"llama.context_length": 131_072}}}, None),
    ],
)
async def test_a_local_server_tells_the_size_in_force(server, caller, owner, pages, size):
    server.models = [{"id": "m", "owned_by": owner, "meta": {"n_ctx_train": 131_072}}]
    server.pages = pages
    assert await caller.provider.list_models() == [ModelInfo("m", size)]


async def test_an_ollama_with_no_models(server, connect):
    server.models = None
    assert await connect("ollama").provider.list_models() == []


async def test_an_address_that_is_no_model_server(server, connect):
    server.pages["/other/models"] = {"hello": "world"}
    for path, kind in (("", "unreachable"), ("/other", "broken")):
        with pytest.raises(ModelError) as failure:
            await connect(base_url=server.url.replace("/v1", path)).provider.list_models()
        assert failure.value.kind == kind
