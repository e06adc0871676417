"""A corrected question as a pattern, which also fits the same question about other names, numbers and dates."""

from collections.abc import Sequence
from datetime import date

from kgqa.answer.reader.taught import Correction
from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.grammar import Actions, replay
from kgqa.query.sketch.linearize import NotMentionedError, linearize
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.tree import Sketch, Test, Value, parts_of
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.tokens import reader_words
from kgqa.text.words import plain
from kgqa.unicode import tidy


class Pattern:
    """The words of a corrected question, with a gap for each mention that its sketch uses."""

    def __init__(self, correction: Correction, catalog: Catalog, finder: MentionFinder) -> None:
        assert correction.sketch
        self.number, self._sketch, text = correction.number, correction.sketch, tidy(correction.question)
        spans = reader_words(text)
        self._words = tuple(plain(word.text) for word in spans)
        mentions = finder.find(text, spans, date.today())
        self._actions = Actions(catalog, [*mentions, *_constants(self._sketch)], self._words)
        try:
            self._taken = linearize(self._sketch, self._actions)
        except NotMentionedError:
            self._taken = []
        used = {action for action in self._taken if self._actions.is_mention(action)}
        self._gaps = {span.start: action for action in used if (span := self._actions.mention(action).words)}
        in_gaps = {place for action in self._gaps.values() for place in self._actions.mention(action).words}
        self._fixed = {word for place, word in enumerate(self._words) if place not in in_gaps}
        self._is_outdated = not self._taken and any(mention.date and mention.words for mention in mentions)

    def may_fit(self, words: Sequence[str]) -> bool:
        """Say, without finding its mentions, whether a question in lower case has all the words outside the gaps."""
        return self._fixed.issubset(words)

    def sketch_for(self, words: Sequence[str], mentions: Sequence[Mention]) -> Sketch | None:
        """Return the corrected sketch with this question's constants, if the question fits.

        A sketch whose date is no longer the one that its words mean, as with "last year", fits nothing.
        """
        if tuple(words) == self._words and not self._taken:
            return None if self._is_outdated else self._sketch
        old = self._actions
        if not self._taken or (filled := self._filled(words, mentions)) is None:
            return None
        is_same = tuple(words) == self._words
        if max(self._taken) >= old.first_word and not is_same:  # it searches for a word, whose place may differ
            return None
        new = Actions(old.catalog, [filled.get(a, m) for a, m in enumerate(old.mentions, old.first_mention)], words)
        places = [tuple(filled[action].words) if action in filled else () for action in self._taken]
        sketch = replay(new, self._taken, places)[1]
        return self._sketch if is_same and sketch != self._sketch else sketch  # the owner chose a namesake

    def _filled(self, words: Sequence[str], mentions: Sequence[Mention]) -> dict[int, Mention] | None:
        """For each gap's action, the longest mention that stands there. None if any other word differs."""
        filled, mine, theirs = {}, 0, 0
        while mine < len(self._words) and theirs < len(words):
            there = [mention for mention in mentions if mention.words and mention.words.start == theirs]
            if (action := self._gaps.get(mine)) and there:
                filled[action] = max(there, key=lambda mention: (len(mention.words), mention.exact))
                mine, theirs = self._actions.mention(action).words.stop, filled[action].words.stop
            elif self._words[mine] == words[theirs]:
                mine, theirs = mine + 1, theirs + 1
            else:
                return None
        is_sure = not any(mention.misspelled for mention in filled.values()) or tuple(words) == self._words
        return filled if is_sure and (mine, theirs) == (len(self._words), len(words)) else None


def _constants(sketch: Sketch) -> list[Mention]:
    """A mention without words for each text that the sketch compares with, as the question may leave it unsaid."""
    tests = (p for p in parts_of(sketch) if isinstance(p, Test) and p.operator == "=")
    return [
        Mention(str(each.value), range(0), texts={test.field: (str(each.value),)})
        for test in tests
        for each in test.operands
        if test.field and test.field.type == "text" and isinstance(each, Value)
    ]
