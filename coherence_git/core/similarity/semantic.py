"""Sentence vectors from a small ONNX model, for those who installed the `semantic` extra."""

import base64
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coherence_git.core.workspace import Workspace
from coherence_git.util.digests import hex_digest
from coherence_git.util.display import one_line
from coherence_git.util.errors import EnvironmentFailure

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256


def is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


class Embedder:
    """The model is loaded on first need. Only with `download` is it fetched, so a hook must leave that off."""

    def __init__(self, workspace: Workspace, *, download: bool = False) -> None:
        self._store = workspace.store
        self._download = download
        self._known: dict[str, NDArray[float32]] = {}
        self.model = workspace.repo.options.semantic_model
        self.is_enabled = workspace.repo.options.semantic and is_installed()
        self.failure: str | None = None
        """Why matching fell back on words, when the model was wanted and could not be had."""

    def embed(self, texts: Sequence[str]) -> "NDArray[float32] | None":
        """A unit vector for each text, as rows, cached in the index. None when there is no model."""
        if not (self.is_enabled and texts):
            return None
        import numpy

        index, space = self._store.index, f"vectors {self.model}"
        computed = {}
        for text in (text for text in texts if text not in self._known):
            key = hex_digest(text.encode(errors="replace"))[:32]
            if (packed := index.recall(space, key)) is None:
                if self._network is None:
                    return None
                packed = computed[key] = base64.b64encode(self._network.vector(text).astype("<f2").tobytes()).decode()
            self._known[text] = numpy.frombuffer(base64.b64decode(packed), "<f2").astype(numpy.float32)
        index.remember(space, computed)
        return numpy.stack([self._known[text] for text in texts])

    def closeness(self, text: str, others: Sequence[str]) -> list[float]:
        """The cosine between the text and each of the others: all 0 when there is no model."""
        vectors = self.embed([text, *others]) if others else None
        return [0.0] * len(others) if vectors is None else [float(cosine) for cosine in vectors[1:] @ vectors[0]]

    @cached_property
    def _network(self) -> "_Network | None":
        try:
            return _load(*_model_files(self.model, self._download))
        except Exception as error:  # The hub client and the runtime share no narrower base.
            self.is_enabled = False
            if self._download:
                cause = one_line(str(error), 120)
                self.failure = f"The model {self.model} could not be loaded, so only words were compared: {cause}"
            return None


class _Network:
    def __init__(self, tokenizer: Any, session: Any) -> None:
        self._tokenizer = tokenizer
        self._session = session

    def vector(self, text: str) -> "NDArray[float32]":
        """One text at a time: in a batch, a quantised network's answer depends on the other texts."""
        import numpy

        tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {one.name: numpy.array([given[one.name]], numpy.int64) for one in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return numpy.asarray(mean / numpy.linalg.norm(mean), numpy.float32)


@cache
def _load(tokenizer_file: str, network_file: str) -> _Network:
    import onnxruntime
    from tokenizers import Tokenizer

    # tokenizers 1.0 changed how these are set, and added compile(). The file's format is the same in both.
    truncation = {"direction": "Right", "max_length": _MAX_TOKENS, "strategy": "LongestFirst", "stride": 0}
    described = json.loads(Path(tokenizer_file).read_bytes()) | {"padding": None, "truncation": truncation}
    loaded: Any = Tokenizer.from_str(json.dumps(described))
    tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return _Network(tokenizer, onnxruntime.InferenceSession(network_file, options, providers=["CPUExecutionProvider"]))


def _model_files(model: str, download: bool) -> tuple[str, str]:
    return _model_file(model, ["tokenizer.json"], download), _model_file(model, _NETWORKS, download)


def _model_file(model: str, names: Sequence[str], download: bool) -> str:
    """The first of these files in a folder, in the hub's cache, or failing that on the hub."""
    folder = Path(model).expanduser()
    # Only an absolute path is a folder: otherwise a repository could supply the default model by holding its name.
    if folder.is_absolute():
        found = [str(folder / name) for name in names if (folder / name).is_file()]
    else:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError

        found = [file for name in names if isinstance(file := try_to_load_from_cache(model, name), str)]
        for name in names if download and not found else ():
            with suppress(EntryNotFoundError):
                return str(hf_hub_download(model, name))
    if not found:
        raise EnvironmentFailure(f"its {names[-1]} was not found")
    return found[0]
