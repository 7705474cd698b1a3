"""SmolLM2's published weights as an 8-bit GGUF file. llama.cpp's own converter needs torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from engine.errors import PlayError

SOURCE_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")
_MAX_INDEX_BYTES = 2**24
_Q8 = gguf.GGMLQuantizationType.Q8_0


def convert(files: Mapping[str, Path], target: Path, *, progress: bool) -> None:
    """Write the model in `files`, which maps each of `SOURCE_FILES` to its path."""
    writer = gguf.GGUFWriter(target, "llama")
    try:
        shape, chat, tokenizer = (json.loads(files[name].read_bytes()) for name in SOURCE_FILES[:3])
        _add_shape(writer, shape)
        _add_tokenizer(writer, tokenizer, shape)
        writer.add_chat_template(chat["chat_template"])
        _add_weights(writer, files["model.safetensors"], shape, progress=progress)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    except (KeyError, TypeError, ValueError) as error:
        raise PlayError(
            f"The try-out model is damaged, or is not a SmolLM2 instruct model ({error}).",
            remedy="For any other model, set `GREENROOM_LOCAL_MODEL` to a GGUF file.",
        ) from error
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, shape: dict[str, Any]) -> None:
    if shape["model_type"] != "llama" or shape.get("rope_scaling"):
        raise ValueError("another architecture")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(shape["vocab_size"])
    writer.add_context_length(shape["max_position_embeddings"])
    writer.add_embedding_length(shape["hidden_size"])
    writer.add_block_count(shape["num_hidden_layers"])
    writer.add_feed_forward_length(shape["intermediate_size"])
    writer.add_head_count(shape["num_attention_heads"])
    writer.add_head_count_kv(shape["num_key_value_heads"])
    writer.add_rope_dimension_count(shape["hidden_size"] // shape["num_attention_heads"])
    writer.add_rope_freq_base(shape["rope_theta"])
    writer.add_layer_norm_rms_eps(shape["rms_norm_eps"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], shape: dict[str, Any]
) -> None:
    # llama.cpp knows each way of splitting text by name, and "smollm" is this one.
    steps = [step["type"] for step in tokenizer["pre_tokenizer"]["pretokenizers"]]
    if steps != ["Digits", "ByteLevel"]:
        raise ValueError("another tokenizer")
    added = tokenizer["added_tokens"]
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    texts |= {token["id"]: token["content"] for token in added}
    special = {token["id"] for token in added if token["special"]}
    numbers = range(shape["vocab_size"])

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([texts[number] for number in numbers])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in numbers]
    )
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(shape["bos_token_id"])
    writer.add_eos_token_id(shape["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(
    writer: gguf.GGUFWriter, path: Path, shape: dict[str, Any], *, progress: bool
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["num_hidden_layers"])
    heads = {"attn_q": shape["num_attention_heads"], "attn_k": shape["num_key_value_heads"]}
    # A safetensors file is a length, a JSON index and the data. Its library would copy it all into
    # memory, and cannot give numpy a bfloat16.
    file = np.memmap(path, np.uint8, mode="r")
    data_start = 8 + int.from_bytes(file[:8].tobytes(), "little")
    index = json.loads(file[8 : min(data_start, _MAX_INDEX_BYTES)].tobytes())
    tensors = sorted(entry for entry in index.items() if entry[0] != "__metadata__")
    console = Console(stderr=True)
    for source, tensor in track(
        tensors, "Preparing the model", console=console, transient=True, disable=not progress
    ):
        name = names.get_name(source, try_suffixes=(".weight",))
        if name is None:
            raise ValueError(f"unknown weights {source}")
        start, end = (data_start + offset for offset in tensor["data_offsets"])
        weights = _floats(file[start:end].tobytes(), tensor["dtype"]).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # Transformers rotates the two halves of a head; llama.cpp rotates neighbouring pairs.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, _Q8), raw_dtype=_Q8)


def _floats(data: bytes, dtype: str) -> NDArray[np.float32]:
    if dtype == "BF16":
        # A bfloat16 is the upper half of a float32.
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(data, {"F16": "<f2", "F32": "<f4"}[dtype]).astype(np.float32)
