"""The questions of Schema2QA (Xu et al. 2020) whose ThingTalk only filters, sorts, projects and counts, as sketches."""

import random
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

from kgqa.query.sketch.catalog import Catalog, Field, Hop
from kgqa.query.sketch.tree import Column, Condition, Named, Operator, Related, Sketch, Test, Value
from kgqa.training.reader.corpus import Domain, Example, read_domains
from kgqa.training.reader.public.wording import InexactError, checked, comparisons, numbers, says

_PARAPHRASES = 1_000  # of a domain
_LABELS = {
    **{"aggregateRating.ratingValue": "rating", "starRating.ratingValue": "star_rating", "geo": "location"},
    **{"address.addressLocality": "city", "amenityFeature": "amenity", "servesCuisine": "cuisine"},
    **{"bookFormat": "format", "bookEdition": "edition", "inLanguage": "language", "inAlbum": "album"},
    **{"numTracks": "number_of_tracks", "MusicRecording": "song", "MusicAlbum": "album", "byArtist": "artist"},
}
_CUES = {  # words that a question must have for a label
    **{"rating": "rat[ei]|star|best|worst|top|scor", "rating_count": "ratings|rating count|times", "isbn": "isbn"},
    **{"review_count": "review", "star_rating": "star", "number_of_pages": "page|long|short", "url": "url|link|web"},
    **{"number_of_tracks": "track|song", "duration": "long|short|durat|min|length|run", "telephone": "(tele)?phone"},
    **{"image": "image|photo|pic", "fax_number": "fax", "email": "e-?mail", "postal_code": "post|zip"},
    **{"keywords": "key", "director": "direct", "creator": "creat|wr[io]t", "description": "descri"},
    **{"checkin_time": "check.?in", "checkout_time": "check.?out", "pets_allowed": "pet|dog|cat|animal"},
    **{"smoking_allowed": "smok", "accepts_reservations": "reserv|book", "abridged": "abridg"},
    **{"restaurant star_rating": "michelin", "hotel rating": "rat[ei]|best|worst|top|scor"},
}
_QUERY = re.compile(
    r"(?P<count>count \( )?(?:\[ (?P<shown>[\w. ,]+) \] of )?(?:sort \( (?P<sort>[\w.]+) (?P<order>asc|desc) of )?"
    r"@[\w.]+\.(?P<kind>\w+) \( \)(?: filter (?P<filter>.+?))?(?(sort) \) \[ 1(?: : (?P<top>\d+))? \])(?(count) \)) ;"
)
_TABLE = re.compile(r"@\S+")
_YEAR = re.compile(r"(\w+) <= new Date \( (\d{4}) \) \+ 1 year && \1 >= new Date \( \2 \)")
_CONSTANT = re.compile(r'null \^\^\S+ \( " ([^"]+) " \)|new Location \( " ([^"]+) " \)|" ([^"]+) "')
_PLACEHOLDER = re.compile(r"(?:QUOTED_STRING|GENERIC_ENTITY_\S+|LOCATION|NUMBER)_\d")
_CONDITION = re.compile(r"contains~? \( ([\w.]+) (,) (.+) \)|([\w.]+|count \( \w+ \)) (==|=~|>=|<=) (.+)")

Constants = dict[tuple[str, str], list[str]]  # those of the freely written questions, by table and property


def domains(folder: Path) -> list[Domain]:
    """Read `NAME-free.tsv` and `NAME-paraphrased.tsv` for each of the domains that are in the folder."""
    found, rng = [], random.Random(0)
    for domain in read_domains(Path(__file__).with_name("schema2qa_schemas.txt")):
        if not (folder / f"{domain.name}-free.tsv").exists():
            continue
        free, paraphrased = (_rows(folder / f"{domain.name}-{part}.tsv") for part in ("free", "paraphrased"))
        constants, paraphrased = _constants(free), rng.sample(paraphrased, len(paraphrased))
        filled = [_filled(question, code, constants, rng) for question, code in paraphrased if _is_natural(code)]
        examples = _examples(free, domain.catalog) + _examples(filled, domain.catalog)[:_PARAPHRASES]
        found.append(Domain(f"schema2qa {domain.name}", domain.catalog, examples))
    return found


def _rows(path: Path) -> list[tuple[str, str]]:
    """Return each question with its ThingTalk, in which every name or text is written as a plain string."""
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [(row[1], _CONSTANT.sub(r'"\1\2\3"', row[2]).replace(" . ", ".")) for row in rows]


def _conditions(code: str) -> list[tuple[str, str, str]]:
    """Return the property, operator and constant of each condition. All are empty if it has another form."""
    text = _YEAR.sub(r"\1 == new Date ( \2 )", query["filter"] or "") if (query := _QUERY.fullmatch(code)) else ""
    matches = [None if " || " in each else _CONDITION.fullmatch(each) for each in text.split(" && ") if each]
    return [(m[1] or m[4], m[2] or m[5], m[3] or m[6]) if m else ("", "", "") for m in matches]


def _is_natural(code: str) -> bool:
    """A generated query makes little sense if it has many conditions, or filters or sorts a thing that it names."""
    names = [name for name, _, _ in _conditions(code)]
    return len(names) + ("sort (" in code) <= (1 if "id" in names else 2)


def _constants(rows: list[tuple[str, str]]) -> Constants:
    found: Constants = defaultdict(list)
    for question, code in rows:
        for name, _, constant in _conditions(code):
            if re.fullmatch(r'"[^"]+"|[\d.]+', constant) and constant.strip('"') in question:
                found[_TABLE.findall(code)[0], name].append(constant)
    return found


def _filled(question: str, code: str, constants: Constants, rng: random.Random) -> tuple[str, str]:
    """Put constants of the freely written questions in the place of a paraphrase's placeholders."""
    for name, _, placeholder in _conditions(code):
        options = [each for each in constants[_TABLE.findall(code)[0], name] if each not in code]
        if _PLACEHOLDER.fullmatch(placeholder) and options:
            constant = rng.choice(options)
            question, code = question.replace(placeholder, constant.strip('"')), code.replace(placeholder, constant)
    return question, code


def _examples(rows: list[tuple[str, str]], catalog: Catalog) -> list[Example]:
    found: dict[str, Example] = {}
    for question, code in rows:
        with suppress(InexactError):
            found.setdefault(question, _Converter(_untokenized(question), catalog).example(code))
    return list(found.values())


def _untokenized(text: str) -> str:
    return re.sub(r" (?=[?.,!:;+](?: |$)|n't|'(?:s|m|d|re|ve|ll)\b|-\w)", "", text)


def _label(name: str) -> str:
    return _LABELS.get(name) or re.sub("(?<=.)(?=[A-Z])", "_", name.split(".")[-1]).lower()


class _Converter:
    def __init__(self, question: str, catalog: Catalog) -> None:
        self._question, self._catalog = question, catalog

    def example(self, code: str) -> Example:
        question, query, conditions = self._question, _QUERY.fullmatch(code), _conditions(code)
        if not query or (kind := _label(query["kind"])) not in self._catalog.kinds or says(question, r"[A-Z]\S*"):
            raise InexactError("the query is not plain, or a placeholder is left")
        yes_or_no = bool(re.match(r"(is|are) there|(has|does|did) any", question)) and code.startswith("@")
        if not yes_or_no and re.match(r"(is|are|was|were|do|does|did|has|have)\b(?! you)", question):
            raise InexactError("ThingTalk has no questions of yes or no")
        if says(question, r"near\w*|close\w*|here|my|around me|good|great|popular|miles?|open|now|today|tonight"):
            raise InexactError("the question depends on who asks it")
        if numbers(re.sub(r"\bone\b", "", question)) - numbers(code):
            raise InexactError("the question has a further number")
        singles = [name for name, operator, _ in conditions if operator in ("==", "=~")]
        shown = query["shown"].split(" , ") if query["shown"] else []
        if len(set(singles)) < len(singles) or (set(shown) & set(singles) - {"geo"}) or (query["count"] and shown):
            raise InexactError("a property is repeated")
        columns = tuple(self._column(kind, name) for name in shown) or (Column(),)
        columns = (Column(aggregate="count"),) if query["count"] else columns
        sketch = Sketch(kind, tuple(self._condition(kind, *each) for each in conditions), columns, yes_or_no=yes_or_no)
        if query["sort"]:
            sort, top = self._column(kind, query["sort"]), float(query["top"] or 1)
            if not sort.field or sort.field.type == "text" or top not in {1, *numbers(question)}:
                raise InexactError("the order is not by a number or date")
            sketch = replace(sketch, sort=sort, descending=query["order"] == "desc", top=Value(top))
        if not sketch.sort and all(name == "id" and not shown for name, _, _ in conditions):
            raise InexactError("the query has left out what the question asks for")
        return checked(question, sketch, self._catalog)

    def _step(self, kind: str, name: str) -> Field | Hop:
        label = _label(name)
        steps: list[Field | Hop] = [field for field in self._catalog.fields_of[kind] if field.label == label]
        steps += [hop for hop in self._catalog.hops_from[kind] if hop.link.label == label and not hop.reversed]
        cue = _CUES.get(f"{kind} {label}") or _CUES.get(label, "")
        if not steps or not says(self._question, rf"(?:{cue})\w*"):
            raise InexactError("the property is unknown, or the question has lost it")
        return steps[0]

    def _column(self, kind: str, name: str) -> Column:
        step = self._step(kind, name)
        if isinstance(step, Hop) and says(self._question, "how many|number of"):
            raise InexactError("the query has lost a count")
        return Column((step,)) if isinstance(step, Hop) else Column((), step)

    def _condition(self, kind: str, name: str, sign: str, constant: str) -> Condition:
        text = _untokenized(constant[1:-1]) if re.fullmatch('"[^"]+"', constant) else ""
        number = re.fullmatch(r"(\d+(?:\.\d+)?)(?: min)?|new Date \( (\d{4}) \)", constant)
        if name == "id" and text:
            return Named((Value(text),))
        match self._step(kind, name.removeprefix("count ( ").removesuffix(" )")):
            case Hop() as hop if name.startswith("count (") and hop.link.many and number and number[1]:
                return Related(hop, (), Test(None, self._operator(sign), (Value(float(number[1])),)))
            case Hop() as hop if text:
                return Related(hop, (Named((Value(text),)),))
            case Field(type="boolean") as field if constant in ("true", "false"):
                return Test(field, "=", (Value(constant == "true"),))
            case Field(type="number" | "date") as field if number and not name.startswith("count ("):
                return Test(field, self._operator(sign), (Value(number[2] or float(number[1])),))
            case Field(type="text", values=()) as field if text and text in self._question and name != "description":
                return Test(field, "=", (Value(text),))
            case Field() as field if sign == "==":
                wanted = (text or constant.removeprefix("enum ").removesuffix("Format")).lower()
                if (values := [v for v in field.values if v.lower() == wanted]) and says(self._question, f"{wanted}s?"):
                    return Test(field, "=", (Value(values[0]),))
        raise InexactError("the constant is lost, or is of another type")

    def _operator(self, sign: str) -> Operator:
        """ThingTalk writes both "more than" and "at least" as >=, so the question decides between them."""
        said = ["="] if sign == "==" else [each for each in comparisons(self._question)[0] if each[0] == sign[0]]
        if len(said) != 1:
            raise InexactError("the comparison is unclear")
        return cast(Operator, said[0])
