"""A made-up exam in the layouts of CommonsenseQA, OpenBookQA and ConceptNet, and a tiny encoder that knows nothing.

Each thing is kept in one place, which only the graph says: the test questions ask about things that training never saw.
"""

import json
import random

import torch

PLACES = ["desk", "garage", "kitchen", "garden", "attic", "tool shed", "cellar", "barn"]
THINGS = [f"{a}{b}{c}" for a in ("bo", "ki", "lu", "ma", "ze") for b in ("ran", "vel", "tor") for c in "kmnptxzw"]
HOME = {thing: random.Random(thing).choice(PLACES) for thing in THINGS}
EDGES = [
    *((thing, "AtLocation", place.replace(" ", "_")) for thing, place in HOME.items()),
    *((place.replace(" ", "_"), "PartOf", "house") for place in PLACES),
    ("computer_speaker", "AtLocation", "desk"),
    ("speaker", "IsA", "device"),
    ("computer", "IsA", "device"),
    ("device", "AtLocation", "garage"),
    ("tool", "RelatedTo", "device"),
]
RECIPE = """
benchmark = "{benchmark}"
encoder = "{encoder}"
retriever = "{encoder}"
variants = ["full", "dssagn", "linear-scorer"]
examples = ["Where do you keep computer speakers? | desk | attic | a zorblax", "Where do you keep computer speakers?"]
facts = 2
rank = 2
adapter_epochs = 1
adapter_pieces = 100
dimensions = 4
graph_steps = 10
width = 8
head_width = 8
epochs = 3
learning_rate = 0.002
batch_size = 16
contrast_steps = 2
"""


def row(number, thing):
    rng = random.Random(number)
    texts = [HOME[thing], *rng.sample([place for place in PLACES if place != HOME[thing]], 3)]
    rng.shuffle(texts)
    choices = [{"label": label, "text": text} for label, text in zip("ABCD", texts, strict=True)]
    question = {"stem": f"Where do you keep a {thing}?", "choices": choices}
    return json.dumps({"id": f"q{number}", "question": question, "answerKey": "ABCD"[texts.index(HOME[thing])]}) + "\n"


def write_data(data):
    rows = [row(*pair) for pair in enumerate(THINGS)]
    train, dev, test = rows[:80], rows[80:100], rows[100:]
    files = {
        "conceptnet/edges.tsv": ["head\trelation\ttail\n", *("\t".join(edge) + "\n" for edge in EDGES)],
        "csqa/train_rand_split.jsonl": train + test,
        "csqa/dev_rand_split.jsonl": dev,
        "csqa/inhouse_split_qids.txt": [f"q{number}\n" for number in range(80)],
        "obqa/train.jsonl": train,
        "obqa/dev.jsonl": dev,
        "obqa/test.jsonl": test,
        "obqa/openbook.txt": [f'"a {place} is a part of a house"\n' for place in PLACES],
    }
    for name, lines in files.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text("".join(lines))


def write_encoder(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyz"
    words = ["where", "do", "you", "keep", "answer", *" ".join(PLACES).split(), *"?:.", *letters]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(f"##{letter}" for letter in letters)]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 5, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(pieces), initializer_range=0.2, **sizes)).save_pretrained(folder)
