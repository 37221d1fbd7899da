"""Where numba keeps compiled kernels."""

import os
from pathlib import Path


def find_room_for_kernels() -> None:
    """Point numba at the data folder if it could write nowhere else, which would make importing a kernel fail."""
    usual = [str(Path(__file__).parents[1] / "core"), os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~")]
    if "NUMBA_CACHE_DIR" not in os.environ and not any(os.access(folder, os.W_OK) for folder in usual):
        from app.settings import Settings

        os.environ["NUMBA_CACHE_DIR"] = str(Settings().folder("kernels"))
