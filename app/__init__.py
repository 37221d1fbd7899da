"""The service: everything that touches a socket, a file or a database."""

import gc
import os

from app.kernels import use_kernel_cache

# Read when numpy is imported. Workers and the trainer share out the cores themselves, and BLAS's threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
use_kernel_cache()
# Importing, compiling and bulk loads make very many objects and little garbage. A worker lowers this once it is warm.
gc.set_threshold(200_000)
