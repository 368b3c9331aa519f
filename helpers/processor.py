"""Which of TensorFlow's two sets of kernels to use. It reads the choice when it is imported."""

import os
import platform


def prefer_onednn() -> None:
    """On Linux, TensorFlow leaves oneDNN off for most laptops, which then train up to half as fast."""
    if platform.machine().lower() in ("x86_64", "amd64"):
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
