"""The description of a photograph: DINOv2-small, a pretrained vision transformer, run in numpy.

T is the tokens, one for each patch of the picture after a first one for the whole.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from knn_desktop.util.progress import checkpoint

Singles = NDArray[np.float32]

PHOTO_LENGTH = 384

_SIDE = 224
_PATCH = 14
_GRID = _SIDE // _PATCH
_TRAINED_GRID = 37
_LAYERS = 12
_HEADS = 6
_EPSILON = 1e-6
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_CUBIC_SHARPNESS = -0.75  # as in PyTorch, in which the model was trained


class PhotoModel:
    def __init__(self, weights: Mapping[str, Singles]) -> None:
        self._weights = weights
        self._positions = _resized(weights["embeddings.position_embeddings"][0])

    def describe(self, picture: Image.Image) -> Singles:
        """Return the final state of the first token, at length 1."""
        state = self.forward(model_input(picture))
        return np.asarray(state / np.linalg.norm(state))

    def forward(self, pixels: Singles) -> Singles:
        """Return the final state of the first token, for normalised `pixels` (224, 224, 3)."""
        patches = pixels.reshape(_GRID, _PATCH, _GRID, _PATCH, 3).transpose(0, 2, 4, 1, 3)
        embedded = self._linear(
            "embeddings.patch_embeddings.projection", patches.reshape(_GRID**2, -1)
        )
        tokens = np.vstack([self._weights["embeddings.cls_token"][0], embedded]) + self._positions
        for number in range(_LAYERS):
            checkpoint()
            layer = f"encoder.layer.{number}"
            attended = self._attention(f"{layer}.attention", self._norm(f"{layer}.norm1", tokens))
            tokens += attended * self._weights[f"{layer}.layer_scale1.lambda1"]
            hidden = _gelu(self._linear(f"{layer}.mlp.fc1", self._norm(f"{layer}.norm2", tokens)))
            mixed = self._linear(f"{layer}.mlp.fc2", hidden)
            tokens += mixed * self._weights[f"{layer}.layer_scale2.lambda1"]
        return self._norm("layernorm", tokens[0])

    def _attention(self, name: str, tokens: Singles) -> Singles:
        def by_head(part: str) -> Singles:
            whole = self._linear(f"{name}.attention.{part}", tokens)
            return whole.reshape(len(tokens), _HEADS, -1).swapaxes(0, 1)  # (heads, T, width)

        queries = by_head("query")
        scores = queries * queries.shape[-1] ** -0.5 @ by_head("key").swapaxes(1, 2)
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        gathered = shares @ by_head("value") / shares.sum(axis=-1, keepdims=True)
        return self._linear(f"{name}.output.dense", gathered.swapaxes(0, 1).reshape(tokens.shape))

    def _linear(self, name: str, values: Singles) -> Singles:
        weights = self._weights[f"{name}.weight"]
        return values @ weights.reshape(len(weights), -1).T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, values: Singles) -> Singles:
        centred = values - values.mean(axis=-1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + _EPSILON)
        return np.asarray(centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


def model_input(picture: Image.Image) -> Singles:
    """Return the pixels (224, 224, 3), normalised as they were when the model was trained."""
    pixels = np.asarray(picture.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC), np.float32)
    return np.asarray((pixels / 255 - _IMAGENET_MEAN) / _IMAGENET_DEVIATION, np.float32)


def _gelu(values: Singles) -> Singles:
    """Use the usual tanh form, which is several times quicker than the error function."""
    inner = np.float32(np.sqrt(2 / np.pi)) * values * (1 + np.float32(0.044715) * values * values)
    return np.asarray(0.5 * values * (1 + np.tanh(inner)), np.float32)


def _resized(positions: Singles) -> Singles:
    """Return the positions (T, width) of our grid of patches, from those of the trained grid."""
    centres = (np.arange(_GRID) + 0.5) * _TRAINED_GRID / _GRID - 0.5
    taps = np.floor(centres).astype(np.intp)[:, None] + np.arange(-1, 3)
    gaps = np.abs(taps - centres[:, None])
    near = ((_CUBIC_SHARPNESS + 2) * gaps - (_CUBIC_SHARPNESS + 3)) * gaps**2 + 1
    far = _CUBIC_SHARPNESS * (((gaps - 5) * gaps + 8) * gaps - 4)
    resize = np.zeros((_GRID, _TRAINED_GRID))
    places = np.arange(_GRID)[:, None], taps.clip(0, _TRAINED_GRID - 1)
    np.add.at(resize, places, np.where(gaps <= 1, near, far))
    return np.vstack([positions[0], np.kron(resize, resize) @ positions[1:]], dtype=np.float32)
