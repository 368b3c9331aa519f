"""The executed lessons and the docs as a static website, built by Sphinx and MyST-NB."""
