"""Reading pretrained word vectors: the input table of a model on the Hugging Face hub, or in a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.engine import Engine
from core.jit import Array
from core.models.vectors import WordVectors

_TABLES = ("word_embeddings.weight", "embed_tokens.weight", "embedding.weight", "embeddings")  # how their names end


class VectorsError(Exception):
    """The vectors cannot be had. The message says why."""


def give_vectors(engine: Engine, model: str) -> None:
    """Give the engine a vector for each of its site's words. Training makes use of them."""
    site = engine.models.site
    words = WordVectors.wanted(site)
    spellings = [site.spell_word(word) for word in words.tolist()]
    try:
        vectors = _vectors(model, spellings)
    except ImportError as error:
        raise VectorsError("TAGLOOM_WORD_VECTORS needs Tagloom's `vectors` extra, which is not installed.") from error
    except Exception as error:  # the three libraries' errors have no other base in common
        cause = " ".join(str(error).split()) or type(error).__name__
        raise VectorsError(f"The word vectors of TAGLOOM_WORD_VECTORS, {model}, cannot be had: {cause}") from error
    engine.models.word_vectors = WordVectors.of(words, vectors)


def _vectors(model: str, words: Sequence[str]) -> Array:
    """(words, the model's width): the mean of the rows of each word's pieces."""
    from safetensors import safe_open
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_file(model, "tokenizer.json")).compile()
    with safe_open(_file(model, "model.safetensors"), "numpy") as tensors:
        names = [name for name in tensors.keys() if name.endswith(_TABLES)]  # noqa: SIM118 (it is no dict)
        if not names:
            raise ValueError("model.safetensors has no table of word embeddings.")
        table = tensors.get_tensor(names[0])
    vectors = np.zeros((len(words), table.shape[1]), np.float32)
    for vector, word in zip(vectors, words, strict=True):
        if pieces := tokenizer.encode(word, add_special_tokens=False, padding=None).ids:
            vector[:] = table[pieces].mean(axis=0)
    return vectors


def _file(model: str, name: str) -> str:
    """What is written as a path is never looked for on the hub."""
    folder = Path(model).expanduser()
    if folder.is_dir() or model.startswith(("/", ".", "~")):
        if not (folder / name).is_file():
            raise FileNotFoundError(f"there is no file {folder / name}.")
        return str(folder / name)
    from huggingface_hub import hf_hub_download

    return hf_hub_download(model, name)
