from kgqa.text.phrasing.kind_words import kind_words  # noqa: F401
from kgqa.training.user_graph.kind_names import with_named_kinds, with_short_names  # noqa: F401
