"""Crops of people through a pretrained vision transformer, on a GPU if there is one."""

import threading
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import Pulse

_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
"""ImageNet's, with which the network was trained."""
_loading = threading.Lock()


@cache
def _network(name: str) -> Any:
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    transformers.utils.logging.disable_progress_bar()
    try:
        return transformers.AutoModel.from_pretrained(name, use_safetensors=True).to(device).eval()
    except OSError as error:
        raise KinegraphError(
            f"The network {name} could not be downloaded. Check the connection, or set "
            "KINEGRAPH_APPEARANCE=hog and train without it."
        ) from error


def embed(name: str, people: Array, check: Pulse) -> Array:
    """(people, columns): the class token, and the mean patch of the upper and of the lower half of each crop."""
    with _loading:
        network = _network(name)
    found, batch = [], 8 if network.device.type == "cpu" else 128
    for first in range(0, len(people), batch):
        check()
        pixels = (people[first : first + batch].astype(np.float32) / 255 - _MEAN) / _DEVIATION
        with torch.inference_mode():
            tokens = network(
                torch.from_numpy(pixels).permute(0, 3, 1, 2).to(network.device)
            ).last_hidden_state
        halves = [half.mean(dim=1) for half in tokens[:, 1:].chunk(2, dim=1)]
        found.append(torch.cat([tokens[:, 0], *halves], dim=1).cpu().numpy())
    return np.concatenate(found)
