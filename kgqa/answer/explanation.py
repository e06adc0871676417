"""The one result that the page, the CLI, Python and HTTP all give. `docs/reference/api.md` describes each field."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from kgqa.answer.switches import Switches
from kgqa.graph.edges import Source

Status = Literal["answered", "unsure", "no_entity"]
FORMS = (
    *("path", "list", "count", "aggregate", "superlative"),
    *("ranking", "group", "comparison", "yes or no", "columns"),
)


@dataclass(frozen=True)
class ReasonEdge:
    """A stated fact that a rule used. The rule's paths go from one end of the predicted edge to the other."""

    head: str
    relation: str
    tail: str
    reversed: bool  # the path went from tail to head
    hop: int  # its place in the path, counted from 0


@dataclass(frozen=True)
class Reason:
    """What an edge that is not stated rests on."""

    kind: Literal["rule", "training", "none", "added"]
    text: str
    edges: tuple[ReasonEdge, ...] = ()  # those of the rule's first few paths
    holds: int = 0  # the rule is right in so many
    cases: int = 0  # of so many stated cases that it was tried on


@dataclass(frozen=True)
class Edge:
    """An edge in the graph's own direction. `reversed` says that the path went from tail to head."""

    head: str
    relation: str
    tail: str
    source: Source
    reversed: bool
    confidence: float
    attention: float | None
    reason: Reason | None = field(default=None, compare=False)  # None for a stated edge

    @property
    def label(self) -> str:
        """The relation, with the source unless that is stated."""
        return self.relation if self.source == "stated" else f"{self.relation} ({self.source})"

    @property
    def triple(self) -> tuple[str, str, str]:
        return self.head, self.relation, self.tail

    @property
    def start(self) -> str:
        return self.tail if self.reversed else self.head

    @property
    def end(self) -> str:
        return self.head if self.reversed else self.tail


@dataclass(frozen=True)
class Path:
    """A way from a topic to a candidate, with its share of the candidate's graph score."""

    weight: float | None  # None when the graph stage was not used
    edges: tuple[Edge, ...]

    @property
    def topic(self) -> str:
        return self.edges[0].start

    def __str__(self) -> str:
        def step(edge: Edge) -> str:
            return f" ← {edge.label} ← {edge.end}" if edge.reversed else f" → {edge.label} → {edge.end}"

        return self.topic + "".join(map(step, self.edges))


@dataclass(frozen=True)
class Ranks:
    """A candidate's rank after each stage, counted from 1. It is None where the stage is off."""

    forward: int | None  # also None for a topic, which the embedding never proposes
    backward: int | None
    graph: int | None
    text: int | None = None  # in a multiple-choice workspace it comes first, and the other stages add to it


@dataclass(frozen=True)
class Parts:
    """What each source adds to a choice's score, in log-odds."""

    text: float  # the language model alone
    book: float  # what the open book's facts change in the language model's score
    embedding: float  # the forward and backward scores
    graph: float  # the paths


@dataclass(frozen=True)
class SourceShare:
    """How much one of the Parts had to say in a decision."""

    kind: str
    title: str
    hint: str
    lead: float  # in log-odds; below 0 where it spoke for the runner-up
    share: float  # of the sum of the leads' sizes


@dataclass(frozen=True)
class Decision:
    """The answer's lead over the runner-up, by source."""

    rival: str
    lead: Parts
    sources: tuple[SourceShare, ...] = ()  # those that are switched on


@dataclass(frozen=True)
class Candidate:
    """An entity or a choice that was ranked, with its scores and its heaviest paths."""

    name: str
    score: float
    forward: float | None  # None for a choice that has no vector
    backward: float | None
    graph: float | None
    ranks: Ranks
    topic_rank: int | None  # the topic's rank when going back from the candidate with the backward query
    paths: tuple[Path, ...]
    remainder: float | None  # the weight of the paths not listed
    text: float | None = None
    probability: float | None = None
    parts: Parts | None = None
    concepts: tuple[str, ...] = ()  # the entities that a choice names
    in_graph: bool = True
    failed: str = ""  # for a near miss of a query, the one condition that it fails

    @property
    def main_paths(self) -> tuple[Path, ...]:
        """The paths that stand for all: the heaviest from each topic, or the one heaviest where scores are sums."""
        if self.parts:
            return self.paths[:1]
        return tuple({path.topic: path for path in reversed(self.paths)}.values())

    @property
    def predicted_edges(self) -> tuple[Edge, ...]:
        """The predicted edges that have a reason, on its main paths or, if paths have no weights, on any."""
        paths = self.main_paths if self.graph is not None else self.paths
        edges = (edge for path in paths for edge in path.edges if edge.source == "predicted" and edge.reason)
        return tuple({edge.triple: edge for edge in edges}.values())


@dataclass(frozen=True)
class Token:
    """A word of the question, with its arc in the dependency tree and the attention that it got."""

    text: str
    head: int
    dep: str
    weight: float
    hops: tuple[float, ...]  # its weight at each hop of the likeliest chain
    unused: bool = False  # it carries meaning, and no topic, relation or kind accounts for it


@dataclass(frozen=True)
class Typo:
    """A word that was read as another."""

    typed: str
    corrected: str


@dataclass(frozen=True)
class Hop:
    """One step of the chain that a question asks for, and how well its relation fits the question."""

    relation: str
    reversed: bool
    fit: float


@dataclass(frozen=True)
class Fact:
    """What the graph states about a topic under one relation."""

    relation: str
    reversed: bool
    names: tuple[str, ...]  # the first few
    count: int


@dataclass(frozen=True)
class Alternative:
    """Another entity that a topic's name can mean."""

    name: str
    kind: str
    description: str = ""  # what tells it from its namesakes, such as "region of Indonesia"


@dataclass(frozen=True)
class Topic:
    """An entity that the question names, and from which paths start."""

    name: str
    kind: str
    token: int
    alternatives: tuple[Alternative, ...]
    chain: tuple[Hop, ...]
    facts: tuple[Fact, ...]  # given when the status is unsure
    weight: float | None = None  # among a question's concepts
    description: str = ""  # what tells it from its namesakes


@dataclass(frozen=True)
class Leaders:
    """The best candidate after each stage."""

    forward: str | None
    backward: str | None
    graph: str | None
    text: str | None = None


@dataclass(frozen=True)
class QueryPart:
    """A stretch of a query's text. Its role is kind, name, relation, condition or result, or text if it only joins."""

    text: str
    role: str
    words: tuple[int, ...]  # the places in `Explanation.tokens` of the words that it came from


@dataclass(frozen=True)
class ShownQuery:
    """How the question was read. Unless there is a caveat, the SPARQL gives exactly the rows of the table."""

    text: str
    sparql: str  # empty where the workspace has no variant that reads relations
    parts: tuple[QueryPart, ...]  # their texts, end to end, are `text`
    caveat: str = ""  # how and why the answers differ from what the SPARQL gives on the stated facts

    def with_caveat(self, caveat: str) -> "ShownQuery":
        """Add a caveat, which also heads the SPARQL as a comment. It must be one line, with none of the user's text."""
        return ShownQuery(self.text, f"# {caveat}\n{self.sparql}", self.parts, caveat) if caveat else self


@dataclass(frozen=True)
class Reading:
    """A query that the question may mean. The option `reading` runs it."""

    text: str
    weight: float  # the reader's share for it; or for a chain, what one stated path along it carries
    forward: float | None = None  # the chance that the reader writes this query for the question
    backward: float | None = None  # the chance that this query restores the question
    taken: bool = False  # the answers are this reading's


@dataclass(frozen=True)
class NodeCondition:
    """A condition of the query on one entity of the paths, in words."""

    name: str
    text: str
    met: bool = True


@dataclass(frozen=True)
class Table:
    """The answers as rows. `Explanation.answers` is the first column, as text."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str | float | bool | None, ...], ...]
    texts: tuple[tuple[str, ...], ...] = ()  # the rows as their source wrote them, such as "15%", if that differs


@dataclass(frozen=True)
class Explanation:
    """The decision on a question, and all that it rests on."""

    question: str
    status: Status
    message: str
    switches: Switches
    confidence: float = 0.0
    topics: tuple[Topic, ...] = ()
    answers: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    leaders: Leaders | None = None
    tokens: tuple[Token, ...] = ()
    total_weight: float | None = None  # of all paths, to every entity
    suggestions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    proposed: bool = False  # no choices were given, so the graph's filter proposed them
    decision: Decision | None = None
    book: tuple[str, ...] = ()  # the facts that the language model was given
    unused_words: tuple[str, ...] = ()  # words that carry meaning and that the graph could not use
    without_unused: tuple[str, ...] = ()  # the answers that asking again with `omit=unused_words` gives
    typos: tuple[Typo, ...] = ()
    answer_names: tuple[str, ...] = ()  # the answers as candidates are named: "1999 (price)" for the answer "1999"
    query: ShownQuery | None = None
    table: Table | None = None
    readings: tuple[Reading, ...] = ()  # the heaviest first
    form: str = ""  # one of FORMS
    exact: bool = False  # a query was run on the graph's facts, so there are no scores, ranks or path weights
    conditions: tuple[NodeCondition, ...] = ()
    deciding_fact: str = ""  # of a yes or a no
    corrections: tuple[int, ...] = ()  # the numbers of those that the answer rests on
    guessed: tuple[str, ...] = ()  # those of `answers` that neither the stated facts nor the added edges give
    ranking: Table | None = None  # the table with the numbers that order its rows, where it does not hold them itself

    @property
    def shown_table(self) -> Table | None:
        return self.ranking or self.table

    @property
    def first_guesses(self) -> tuple[Edge, ...]:
        """The predicted edges on the paths of the first answer that needs any."""
        answers = (
            each for each in self.candidates if each.name in self.answer_names or (self.exact and not each.failed)
        )
        return next(filter(None, (each.predicted_edges for each in answers)), ()) if self.guessed else ()

    def to_json(self) -> str:
        return json.dumps(self, default=vars, allow_nan=False)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(self.to_json())
