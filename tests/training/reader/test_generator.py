from datetime import date

from kgqa.query.sketch.grammar import Actions, replay
from kgqa.query.sketch.linearize import NotMentionedError, linearize
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.name_table import NameTable
from kgqa.text.mentions.tokens import reader_words
from kgqa.training.reader.generator import generate, invented_catalogs
from kgqa.training.reader.literals import literals


def can_be_written(example, catalog, finder):
    words = reader_words(example.question)
    actions = Actions(catalog, finder.find(example.question, words, date(2027, 1, 4)), [word.text for word in words])
    try:
        return replay(actions, linearize(example.sketch, actions))[1] is not None
    except NotMentionedError:
        return False


def test_generated_sketches_can_be_written_from_their_questions():
    catalogs = invented_catalogs(10, 1)
    domains = generate(catalogs, 400, 2)
    assert domains == generate(catalogs, 400, 2)
    written = []
    for domain in domains:
        finder = MentionFinder(domain.catalog, NameTable.of(literals(domain.catalog, domain.examples)), set())
        written += [can_be_written(example, domain.catalog, finder) for example in domain.examples if example.sketch]
    assert sum(written) > 0.97 * len(written)
    examples = [example for domain in domains for example in domain.examples]
    assert len(examples) == 400
    assert 20 < sum(bool(example.unmet) for example in examples) < 60
    assert all(word in example.question.lower() for example in examples for word in example.unmet)
