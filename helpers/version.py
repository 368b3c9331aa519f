"""The release, for `spectrolab --version` and the package's metadata."""

__version__ = "0.2.0"
