"""What distinguishes the default model from the paper's and from the paper's comparisons."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Settings:
    method: Literal["default", "paper"] = "default"
    """`paper` has no geometry, prior or smoothing, a loss on the activity alone, and infers as the paper does."""
    graph: Literal["latent", "root", "none", "tree", "near"] = "latent"
    """The paper's comparisons: the root potential alone, no edges, a minimum spanning tree, an ε-graph."""
    reach: float = 1.0
    """ε for the graph `near`, in statures on the ground."""
    degree: int = 3
    """The most edges that one person may have in a latent graph."""
    c: float = 0.002
    """The SVM's C."""

    @property
    def paper(self) -> bool:
        return self.method == "paper"
