"""ComplEx scores. A vector of d complex numbers is stored as 2d reals: the real parts, then the imaginary parts."""

import torch
from torch import Tensor


def multiply(a: Tensor, b: Tensor) -> Tensor:
    """Multiply elementwise as complex numbers: [..., 2d] × [..., 2d] → [..., 2d]."""
    (a_re, a_im), (b_re, b_im) = a.chunk(2, -1), b.chunk(2, -1)
    return torch.cat([a_re * b_re - a_im * b_im, a_re * b_im + a_im * b_re], -1)


def conjugate(a: Tensor) -> Tensor:
    real, imaginary = a.chunk(2, -1)
    return torch.cat([real, -imaginary], -1)


def forward_probe(head: Tensor, relation: Tensor) -> Tensor:
    """Return the vector whose dot product with a tail t is Re⟨h, r, t̄⟩ (BSEM Eq. 3 and 5, DSSAGN Eq. 1)."""
    return multiply(head, relation)


def backward_probe(topic: Tensor, query: Tensor) -> Tensor:
    """Return the vector whose dot product with a candidate a is Re⟨a, q⁻, h̄⟩, by the symmetry of BSEM Eq. 7."""
    return multiply(topic, conjugate(query))


def n3(vectors: Tensor) -> Tensor:
    """Compute the N3 regulariser of ComplEx: the mean over rows of the sum of cubed moduli. [n, 2d] → []."""
    real, imaginary = vectors.chunk(2, -1)
    squared = torch.addcmul(real * real, imaginary, imaginary)
    return (squared * (squared + 1e-12).sqrt()).sum(-1).mean()
