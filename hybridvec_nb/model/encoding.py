"""Loading and running an encoder that is named as `name@revision`."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hybridvec_nb.errors import HybridVecError
from hybridvec_nb.neural.encoder import Encoder, encode, load_encoder
from hybridvec_nb.neural.encoder_config import EncoderConfig
from hybridvec_nb.runtime.device_setting import should_use_gpu
from hybridvec_nb.sources import encoders

BULK_TEXT_COUNT = 10_000


@contextmanager
def open_encoder_directory(encoder: str) -> Iterator[Path]:
    """The encoder's directory. An error in reading it is raised as `Unavailable`."""
    directory = encoders.folder(encoder)
    try:
        yield directory
    except HybridVecError, MemoryError:
        raise
    except Exception as error:  # each damaged file raises its own library's error
        raise encoders.unavailable(encoders.split(encoder)[0], error) from error


def read_config(encoder: str) -> EncoderConfig:
    with open_encoder_directory(encoder) as directory:
        return EncoderConfig.from_directory(directory)


def _create_encoder(encoder: str, tuned: Mapping[str, np.ndarray], use_gpu: bool) -> Encoder:
    # Models of version 1 name no revision, and pooled every encoder by the mean.
    mean_pooled = not encoders.split(encoder)[1]
    with open_encoder_directory(encoder) as directory:
        return load_encoder(directory, tuned, mean_pooled, use_gpu)


@functools.lru_cache(maxsize=4)
def _get_pretrained_encoder(encoder: str, use_gpu: bool) -> Encoder:
    return _create_encoder(encoder, {}, use_gpu)


def unload_encoders() -> None:
    _get_pretrained_encoder.cache_clear()


def load(
    encoder: str, tuned: Mapping[str, np.ndarray] | None = None, is_bulk_job: bool = False
) -> Encoder:
    """The encoder, with the `tuned` weights if any are given. One without them is shared."""
    use_gpu = should_use_gpu(is_bulk_job)
    if tuned:
        return _create_encoder(encoder, tuned, use_gpu)
    return _get_pretrained_encoder(encoder, use_gpu)


def read(
    texts: Sequence[str],
    encoder: str,
    tuned: Mapping[str, np.ndarray] | None = None,
    checkpoint: Path | None = None,
) -> np.ndarray:
    """A float16 unit row for each text. Under `cache.cached`, an interrupted call resumes."""
    return encode(load(encoder, tuned, len(texts) >= BULK_TEXT_COUNT), texts, checkpoint)
