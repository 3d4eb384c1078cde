"""A pretrained object detector from transformers, on a GPU if there is one."""

import numpy as np
import transformers
from PIL import Image

from kinegraph.core.arrays import Array
from kinegraph.core.detection.boxes import distinct
from kinegraph.core.errors import KinegraphError, how_to_install

_LEAST_SCORE = 0.8


class Network:
    def __init__(self, name: str) -> None:
        transformers.utils.logging.disable_progress_bar()
        transformers.utils.logging.set_verbosity(
            transformers.utils.logging.CRITICAL
        )  # failures are told below
        try:
            self._detect = transformers.pipeline(
                "object-detection", name, trust_remote_code=False, model_kwargs={"use_safetensors": True}
            )
        except OSError as error:
            raise KinegraphError(
                f"The detector {name} could not be downloaded. Check its name and the connection, "
                "or use the built-in detector."
            ) from error
        except ImportError as error:
            raise KinegraphError(
                f"The detector {name} needs all of the vision extra. Run: {how_to_install('vision')}"
            ) from error
        except ValueError as error:
            raise KinegraphError(
                f"{name} is not an object detector that transformers can load. Choose another."
            ) from error
        if "person" not in map(str.casefold, self._detect.model.config.id2label.values()):
            raise KinegraphError(f"The detector {name} has no class called “person”. Choose another.")

    def __call__(self, picture: Array) -> Array:
        found = self._detect(Image.fromarray(picture), threshold=_LEAST_SCORE)
        people = [one for one in found if one["label"].casefold() == "person"]
        corners = np.array(
            [[one["box"][side] for side in ("xmin", "ymin", "xmax", "ymax")] for one in people], float
        )
        corners = corners.reshape(-1, 4)
        boxes = np.hstack([corners[:, :2], np.maximum(corners[:, 2:] - corners[:, :2], 1)])
        return distinct(boxes, np.array([one["score"] for one in people]), 0.6, 1.0)
