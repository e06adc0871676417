"""Reading what other graph tools export: RDF, property graphs in CSV, XML or JSON, and NetworkX graphs."""

from kgqa.formats.exports.dispatch import SUFFIXES, network_tables, read_documents, translate

__all__ = ["SUFFIXES", "network_tables", "read_documents", "translate"]
