from kgqa.text.phrasing.label_phrases import phrasebook  # noqa: F401
