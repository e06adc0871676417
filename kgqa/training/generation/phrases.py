from kgqa.text.phrasing.phrase_files import GRAMMAR, parse_chain, read_phrases  # noqa: F401
