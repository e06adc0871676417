# TEMPORARY
from kgqa.answer.network_inputs import describe_graph, encode_texts  # noqa: F401
