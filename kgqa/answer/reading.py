# TEMPORARY
from kgqa.answer.network_outputs import MaskedQuestion, NetworkOutput

Prompt, Reading = MaskedQuestion, NetworkOutput
