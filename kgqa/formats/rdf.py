"""Moved to `kgqa.formats.exports.rdf`."""

from kgqa.formats.exports.rdf.names import local_name

__all__ = ["local_name"]
