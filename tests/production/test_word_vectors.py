"""The trainer's use of a model in a folder. The model is a tiny one, in the hub's file formats."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from app.training.word_vectors import VectorsError, give_vectors
from core.changes import Post
from core.engine import Engine
from core.text.words import Text
from tests.app.sample import populate
from tests.app.served import served
from tests.core.sites import engine_of
from tests.servers import eventually

PIECES = {"[UNK]": 0, "oven": 1, "stove": 2, "sail": 3, "##boat": 4}
TABLE = np.array([[0, 0, 0], [1, 0, 0], [1, 0.1, 0], [0, 1, 1], [0, 1, -1]], np.float32)


@pytest.fixture
def folder(tmp_path):
    tokenizer = Tokenizer(models.WordPiece(PIECES, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    (folder := tmp_path / "model").mkdir()
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"embeddings.word_embeddings.weight": TABLE}, folder / "model.safetensors")
    return folder


def test_a_words_vector_is_the_mean_of_its_pieces_and_goes_into_the_snapshot(folder):
    engine = engine_of(Post("a", "oven", "stove sailboat"))
    give_vectors(engine, str(folder))
    loaded = Engine().restore(engine.to_arrays()).models
    words = [loaded.site.words.index.get(Text(word).key) for word in ("oven", "stove", "sailboat")]
    oven, stove, sailboat = loaded.word_vectors.table[loaded.word_vectors.rows[words]]
    assert np.linalg.norm([oven - stove, oven - sailboat], axis=1) == pytest.approx([0.1, 2**0.5], abs=1e-5)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "there is no file .*tokenizer.json"),
        (lambda folder: folder.rename(folder.with_name("moved")), "there is no file"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut off"), "header"),
        (lambda folder: save_file({"other": TABLE}, folder / "model.safetensors"), "no table of word embeddings"),
    ],
)
def test_the_error_names_the_cause(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(VectorsError, match=f"TAGLOOM_WORD_VECTORS.*{cause}"):
        give_vectors(engine_of(Post("a", "oven")), str(folder))


@pytest.mark.usefixtures("_training_in_this_process")
def test_without_its_vectors_a_retrain_fails_and_an_erasure_goes_ahead(folder, make_settings, monkeypatch):
    monkeypatch.setattr("app.training.scheduler._RETRY_SECONDS", 0)  # the pause after a failed job
    with served(make_settings(word_vectors=str(folder), job_lease=600, erasure_delay=0)) as api:
        assert populate(api).retrain()["state"] == "succeeded"
        (folder / "model.safetensors").unlink()
        job = api.retrain()
        assert (job["state"], api.model()) == ("failed", 1)
        assert "model.safetensors" in job["error"]
        api.call("DELETE", "/v1/users/baking-writer")
        eventually(lambda: api.model() == 3)


def test_evaluate_says_if_its_vectors_cannot_be_had(folder, make_settings):
    settings = make_settings(word_vectors=str(folder))
    with served(settings) as api:
        populate(api)
    command = [Path(sys.executable).with_name("tagloom"), "evaluate"]
    (folder / "model.safetensors").unlink()
    done = subprocess.run(command, env=os.environ | settings.environment(), capture_output=True, text=True, check=False)
    assert done.returncode
    assert "model.safetensors" in done.stderr
    assert "Traceback" not in done.stderr
