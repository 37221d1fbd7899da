"""Speed, memory and accuracy, each beside a peer or a baseline."""

from app.kernels import use_kernel_cache

use_kernel_cache()
