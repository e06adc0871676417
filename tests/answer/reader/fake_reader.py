"""A stand-in for the reader's network, so that what is built around it can be tested exactly."""

from kgqa.answer.reader.sketch_reader import Reader, ReadQuestion, SketchReading
from kgqa.query.sketch.notation import parse_sketch
from kgqa.text.parser import Tree


class FakeReader:
    """It reads each question that it was taught as the given sketches, and no other question at all."""

    def __init__(self, monkeypatch):
        self.taught, self.calls, self.searches = {}, [], 0
        monkeypatch.setattr(Reader, "shipped", lambda: self)

    def teach(self, question, *sketches, confidence=0.9, unused=()):
        self.taught[question] = sketches, confidence, unused
        return question

    def searched(self, questions, syntax, gcn):
        self.searches += len(questions)
        return [(each, {"syntax": syntax, "gcn": gcn}) for each in questions]

    def ordered(self, searched, check):
        asked, switches = searched
        self.calls.append(switches | {"check": check})
        return self._read(asked.text, asked.data.catalog, asked.omitted)

    def _read(self, question, catalog, omitted):
        words = tuple(word for word in question.split() if word not in omitted)
        sketches, confidence, unused = self.taught.get(question, ((), 0.0, ()))
        shares = [1.0] if len(sketches) == 1 else [0.7, 0.3]
        readings = tuple(
            SketchReading(parse_sketch(text, catalog), share, 0.8, share)
            for text, share in zip(sketches, shares, strict=False)
        )
        places = tuple(place for place, word in enumerate(words) if word in unused)
        tree = Tree((0,) * len(words), ("dep",) * len(words))
        return ReadQuestion(words, tree, (), readings, 0.0 if places else confidence, places)
