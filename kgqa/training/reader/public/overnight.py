"""The training paraphrases of Overnight (Wang et al. 2015) as sketches. Its test files are never read."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgqa.query.sketch.catalog import Catalog, Field, Hop
from kgqa.query.sketch.tree import Column, Condition, Named, Not, Operand, Related, Sketch, Test, Value, parts_of
from kgqa.training.reader.corpus import Domain, Example, read_domains
from kgqa.training.reader.public.wording import InexactError, checked, numbers, says

Form = Any  # a word, or a list of forms

_LABELS = {
    **{"reserve": "takes_reservations", "credit": "takes_credit_cards", "outdoor": "outdoor_seating", "food": "meal"},
    **{"waiter": "waiter_service", "kids": "good_for_kids", "groups": "good_for_groups"},
}
_CUES = {
    **{"start_time": "start|begin|earl", "end_time": "end|finish", "length": "long|length|short|hour|last|durat"},
    **{"start_date": "start|beg[aiu]n|hired|join|enrol", "end_date": "end|finish|graduat|le[fa][tv]|quit|stop"},
    **{"date": "da[yt]|when|jan", "rent": "rent|cost|pric|cheap|expens|dollar", "size": "siz|larg|small|big|squ|sq"},
    **{"posting_date": "post|list", "publication_date": "publi|writ|dat|from|recent", "won_award": "award"},
    **{"preparation_time": "prep", "cooking_time": "cook", "star_rating": "star", "price_rating": "pric|dollar|cheap"},
    **{"height": "height|tall|short|cm", "birthdate": "born|birth", "season": "season|year|20", "games_played": "game"},
    **{"takes_reservations": "reserv", "takes_credit_cards": "credit", "outdoor_seating": "out(door|side)"},
    **{"good_for_kids": "kid|child|famil", "good_for_groups": "group", "allows_cats": "cat", "allows_dogs": "dog"},
    **{"private_bath": "bath", "private_room": "(bed)?room", "cites": "cit|refer", "birthplace": "born|birth|from"},
    **{"student": "stud|school|educat|graduat|univ|colleg|attend|major|alum", "employee": "employ|work|job|hire|staff"},
}
"""Words that a question must have for a label. For any other field, they are the first letters of the label."""
_EVENTS = {"player": "season_record", "student": "education", "employee": "employment"}
_DAY = r"\b(?:jan|feb)\w* (?:\d(?:st|nd|rd)?)\b(?: 2015)?"


def domains(folder: Path) -> list[Domain]:
    """Read `NAME_train.tsv` and `NAME_lexicon.txt` for each of the domains that are in the folder."""
    found = []
    for domain in read_domains(Path(__file__).with_name("overnight_schemas.txt")):
        if not (path := folder / f"{domain.name}_train.tsv").exists():
            continue
        entries = (folder / f"{domain.name}_lexicon.txt").read_text(encoding="utf-8")
        lexicon = dict(re.findall(r"(.+) :- NP : (en\.\w+\.\w+)", entries))
        examples: dict[str, Example] = {}
        for line in path.read_text(encoding="utf-8").splitlines():
            question, form = line.split("\t")
            with suppress(InexactError):
                example = _Converter(question, domain.catalog, lexicon).example(_parse(form))
                examples.setdefault(example.question, example)
        found.append(Domain(f"overnight {domain.name}", domain.catalog, list(examples.values())))
    return found


def _parse(text: str) -> Form:
    """Return nested lists, without the calls that only convert types."""
    stack: list[list[Form]] = [[]]
    for token in text.replace("! ", "!").replace("SW.", "").replace("call ", "").split():
        if token == "(":
            stack.append([])
            continue
        match stack.pop() if token == ")" else token:
            case ["string" | "listValue" | "ensureNumericProperty" | "ensureNumericEntity", inner]:
                stack[-1].append(inner)
            case [["lambda", _, [function, _, *arguments]], things]:
                stack[-1].append([function, things, *arguments])
            case form:
                stack[-1].append(form)
    return stack[0][0]


def _label(name: str) -> str:
    return _LABELS.get(name) or re.sub(r"^(num|is|has|education|employment)_", "", name)


class _Converter:
    def __init__(self, question: str, catalog: Catalog, lexicon: dict[str, str]) -> None:
        self._question = re.sub(r"\b(alice|bob|bryant|kobe|efron|lakoff)s\b", r"\1's", question)
        self._catalog, self._used, self._numbers = catalog, list[Field | Hop](), {1.0}
        self._said = {lexicon[w]: w for w in sorted(lexicon, key=len) if says(self._question, re.escape(w))}
        self._unused, self._is_comparing = set(self._said), False

    def example(self, form: Form) -> Example:
        sketch = self._things(form)
        edges = [part for part in parts_of(sketch) if isinstance(part, Related)]
        if any(isinstance(inner, Not) for edge in edges for inner in edge.conditions):
            raise InexactError("the scope of the negation is unclear")
        if not self._used and not says(self._question, "how many|total number|count"):
            raise InexactError("the question asks for more than its form does")
        if sketch.kind == "neighborhood" and not says(self._question, r"neighbo\w+|areas?|where|locations?"):
            raise InexactError("the question asks for another kind")
        for field in set(self._catalog.fields) - set(self._used):
            if field.type == "boolean" and self._has_cue(field.label):
                raise InexactError("the question has a further condition")
        if (
            self._unused
            or numbers(re.sub(f"{_DAY}|{'|'.join(self._said.values())}", "", self._question)) - self._numbers
        ):
            raise InexactError("the question has a further constant")
        return checked(self._question, sketch, self._catalog)

    def _things(self, form: Form) -> Sketch:
        match form:
            case ["getProperty", ["singleton", name], "!type"] if _label(name[3:]) in self._catalog.kinds:
                return Sketch(_label(name[3:]))
            case ["domain", name]:
                return Sketch(_EVENTS[name])
            case str() | ["concat", str(), str()]:
                ids = [form] if isinstance(form, str) else form[1:]
                return Sketch(_label(ids[0].split(".")[1]), (Named(tuple(map(self._name, ids))),))
            case [".size", inner] if (things := self._things(inner)).columns == (Column(),):
                return replace(things, columns=(Column(aggregate="count"),))
            case ["aggregate", function, inner]:
                things = self._things(inner)
                return replace(things, columns=(replace(things.columns[0], aggregate=function),))
            case ["getProperty" | "filter" | "superlative" | "countSuperlative" | "countComparative", inner, *rest]:
                if (things := self._things(inner)).columns == (Column(),) and (not things.sort or len(rest) == 1):
                    return self._applied(form[0], things, rest)
        raise InexactError("the form is unknown")

    def _applied(self, function: str, things: Sketch, arguments: list[Form]) -> Sketch:
        condition: Condition
        is_superlative = function.lower().endswith("superlative")
        step = self._step(things.kind, arguments[is_superlative], function == "getProperty")
        ranked = replace(things, descending=arguments[0] == "max", top=Value(1.0))
        countable = isinstance(step, Hop) and (step.reversed or step.link.many)
        self._is_comparing |= function == "filter"
        match function, step, arguments[1 + is_superlative :]:
            case "getProperty", Field() as field, []:
                return replace(things, columns=(Column((), field),))
            case "getProperty", Hop() as hop, [] if things.sort:
                return replace(things, columns=(Column((hop,)),))
            case "getProperty", Hop() as hop, []:
                return Sketch(hop.end, (Related(hop.opposite, things.conditions),))
            case "superlative", Field(type="number" | "date") as field, []:
                return replace(ranked, sort=Column((), field))
            case "countSuperlative", Hop() as hop, [] | [["getProperty", _, "!type"]] if countable:
                return replace(ranked, sort=Column((hop,), None, "count"))
            case "countComparative", Hop() as hop, [operator, count, *_] if countable:
                condition = Related(hop, (), Test(None, operator, self._operands(count)))
            case "filter", Field(type="boolean") as field, []:
                condition = Test(field, "=", (Value(True),))
            case "filter", Field() as field, [operator, value]:
                condition = Test(field, operator.lstrip("!"), self._operands(value, field))
                condition = Not(condition) if operator == "!=" else condition
            case "filter", Hop() as hop, ["=" | "!=" as operator, value]:
                if (others := self._things(value)) != Sketch(hop.end, others.conditions):
                    raise InexactError("the link leads to another kind")
                condition = Related(hop, others.conditions)
                condition = Not(condition) if operator == "!=" else condition
            case _:
                raise InexactError("the form makes no sense for this property")
        self._is_comparing = False
        return replace(things, conditions=(*things.conditions, condition))

    def _step(self, kind: str, form: Form, is_shown: bool) -> Field | Hop:
        """A property that is used twice, other than to compare two things in it, gives a garbled question."""
        against, label = isinstance(form, list), _label(form[1] if isinstance(form, list) else form)
        steps: list[Field | Hop] = [
            f for f in self._catalog.fields_of.get(kind, ()) if f.label == label and not against
        ]
        hops = self._catalog.hops_from.get(kind, ())
        steps += [hop for hop in hops if hop.link.label == label and (hop.reversed == against or hop.link.symmetric)]
        if not steps or (steps[0] in self._used and not (is_shown and self._is_comparing)):
            raise InexactError("the property is misplaced or repeated")
        if label == "cites" and against != says(self._question, "cited|referenced|(?:analysis|articles) cites?$"):
            raise InexactError("the direction of the citation is unclear")
        needs_cue = label in (*_CUES, "friend") or (isinstance(steps[0], Field) and not steps[0].values)
        if needs_cue and not self._has_cue(label):
            raise InexactError("the question has lost a property")
        self._used.append(steps[0])
        return steps[0]

    def _has_cue(self, label: str) -> bool:
        return says(self._question, rf"(?:{_CUES.get(label, label[:4])})\w*")

    def _operands(self, form: Form, field: Field | None = None) -> tuple[Operand, ...]:
        match form:
            case ["concat", first, second]:
                return (*self._operands(first, field), *self._operands(second, field))
            case ["number", number, *_] | ["date", number, "-1", "-1"] if float(number) in numbers(self._question):
                self._numbers.add(float(number))
                return (Value(float(number) if form[0] == "number" else number),)
            case ["date", _, month, day]:
                for said in re.findall(_DAY, self._question):
                    if re.match(rf"{'jan' if month == '1' else 'feb'}\w* {day}", said):
                        return (Value(said),)
            case str() if field and field.values and self._name(form):
                return (Value(form.split(".")[2].replace("_", " ")),)
            case ["getProperty", *_] if field and (inner := self._things(form)).columns[0].field:
                return (inner,)
        raise InexactError("a constant is lost, or is a time of day")

    def _name(self, entity: str) -> Value:
        if entity not in self._said:
            raise InexactError("a name is lost")
        self._unused.discard(entity)
        return Value(self._said[entity])
