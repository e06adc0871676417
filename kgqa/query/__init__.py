"""The typed query: its tree, running it on a graph, and writing it as plain English, SPARQL or JSON."""
