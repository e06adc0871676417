"""A workspace that finds its answers in the graph. It joins the stages, each of which has a module of its own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress, islice
from pathlib import Path
from typing import TYPE_CHECKING

from kgqa.answer.answerer import Request, as_inputs
from kgqa.answer.batching import chunks
from kgqa.answer.coverage.review import WordReviewer
from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import Explanation
from kgqa.answer.graph_workspace import READ_AHEAD, GraphWorkspace
from kgqa.answer.hops.chain_queries import QueryWriter
from kgqa.answer.hops.deciding import NO_TOPIC, EntityPrediction, decide
from kgqa.answer.hops.explain import Explainer
from kgqa.answer.hops.given_choices import GivenChoicesPrediction, explain_choices, restrict_to_choices
from kgqa.answer.hops.network_outputs import NetworkRunner
from kgqa.answer.hops.question_linker import QuestionLinker
from kgqa.answer.hops.scoring import Scored, Scorer, with_forced
from kgqa.answer.hops.topic_ranks import TopicRanker
from kgqa.answer.hops.trained_model import TrainedModel
from kgqa.answer.options import SwitchOptions
from kgqa.answer.prediction import Prediction, QuestionInput, unreadable
from kgqa.answer.reader.query_prediction import QueryPrediction, QueryReading, decide_query
from kgqa.answer.reasons import Reasons
from kgqa.answer.second_opinion import reader_is_better
from kgqa.answer.source_rows import carried_over, source_rows
from kgqa.answer.switches import Switches
from kgqa.answer.teaching.corrections import corrections_used
from kgqa.formats.questions import GENERATED, Question
from kgqa.graph.graph import Chain
from kgqa.model.predicted_edges import PredictedEdges
from kgqa.text.lexicon import Lexicon
from kgqa.text.parser import workspace_parser
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import TABLES, Settings, read_manifest, read_weights
from kgqa.workspace.workspace_data import WorkspaceData

if TYPE_CHECKING:
    from kgqa.answer.probes.why_not import WhyNot

CHUNK = 512  # questions that are linked and encoded at once
_STALE_EMBEDDINGS = "The embeddings were trained before the rows changed, so only the graph stage can answer."


class Workspace(GraphWorkspace):
    """A graph with its trained variants. A question goes through `score`, `decide` and, if wanted, `explain`."""

    def __init__(self, folder: Path, parser: str | None = None, cached: int = 1024) -> None:
        """`cached` is how many recent questions keep their parse and encoding."""
        manifest = read_manifest(folder)
        tables = read_weights(folder, manifest, TABLES)
        self.data, self._parser_name = WorkspaceData(folder, manifest, tables), parser
        if (rows := source_rows(folder, manifest)).graph:
            self.data, tables = carried_over(self.data, tables, rows.graph)
        super().__init__(folder, manifest, self.data.graph, self.data.question_words, rows)
        self._has_other_facts = self.graph.fingerprint != manifest.fingerprint  # than the embeddings were trained on
        self.model = model = TrainedModel(folder, manifest, tables, self.data)
        lexicon = Lexicon(self.graph, model.encoder, self.data.phrases_file, self.data.taught_words)
        self._graph_words, self._reviewer = lexicon.words, WordReviewer(lexicon, self.data.question_words, cached)
        dependency_parser = workspace_parser(manifest.parser, parser)
        self._runner = NetworkRunner(dependency_parser, model.encoder, model.graph_features, model.network, cached)
        self._question_linker = QuestionLinker(self.graph, self.linker, self._runner, cached)
        self._topic_ranker = TopicRanker(model, 10 * cached)
        self._query_writer = QueryWriter(self.graph, cached)

    def _predict(
        self, asked: Iterator[QuestionInput], switches: Switches, topics: tuple[str, ...]
    ) -> Iterator[Prediction]:
        scoring = self.score(asked, switches, topics)
        while chunk := list(islice(scoring, READ_AHEAD)):
            decided = [self._by_hop_head(question, scored, switches) for question, scored in chunk]
            if for_reader := [prediction.asked for prediction in decided if self._needs_reader(prediction, topics)]:
                self.reader.read_ahead(for_reader, switches)
            for prediction in decided:
                if not prediction.asked.choices.names:
                    yield self._second_opinion(prediction, topics) or self._chosen_chain(prediction) or prediction
                elif isinstance(prediction, EntityPrediction):
                    decide_among = partial(self.decide, prediction.asked, switches=switches)
                    yield restrict_to_choices(prediction, self.graph, self.linker.names, decide_among)
                else:
                    yield prediction

    def _resolve(self, given: SwitchOptions) -> Switches:
        if self._has_other_facts and given.predicted is None:  # the embeddings would predict a deleted fact
            given = given.model_copy(update={"predicted": False})
        return super()._resolve(given)

    def _by_hop_head(self, asked: QuestionInput, scored: Scored | None, switches: Switches) -> Prediction:
        if scored:
            return self.decide(asked, scored, switches)
        return Prediction(asked, switches, "no_entity", self._question_linker.why_unlinked(asked.question))

    def _needs_reader(self, prediction: Prediction, topics: tuple[str, ...]) -> bool:
        """Whether the hop head declined a question that the reader may take, or a correction bears on it."""
        if prediction.status == "answered" and not self.corrections:
            return False
        return _is_for_reader(prediction, topics) and (
            prediction.status != "answered" or self.reader.is_corrected(prediction.asked.question)
        )

    def _second_opinion(self, prediction: Prediction, topics: tuple[str, ...]) -> QueryPrediction | None:
        """Return the reader's result if it rests on a correction, or is better than the hop head's declining."""
        if not self._needs_reader(prediction, topics):
            return None
        asked, switches = prediction.asked, prediction.switches
        read = self.reader.predict(asked, replace(switches, reading=None))
        if not corrections_used(read) and (
            prediction.status == "answered" or not reader_is_better(self.graph, self.queried_graph, prediction, read)
        ):
            return None
        return replace(self.reader.predict(asked, switches) if switches.reading else read, by_hop_head=prediction)

    def readings_of(self, prediction: Prediction) -> Sequence[QueryReading]:
        if isinstance(prediction, EntityPrediction):
            return self._query_writer.queries(prediction)
        return super().readings_of(prediction)

    def _chosen_chain(self, prediction: Prediction) -> QueryPrediction | None:
        """Run the chain that the user chose among the hop head's readings, unless it gave the answers already."""
        switches = prediction.switches
        if not switches.reading or (switches.reading == 1 and prediction.answers):
            return None
        if not (readings := self.readings_of(prediction)):
            return None
        chosen = decide_query(self.queried_graph, prediction.asked, switches, None, readings)
        return replace(chosen, unused_words=prediction.unused_words, by_hop_head=prediction)

    def score(
        self,
        questions: Iterable[str | QuestionInput],
        switches: Switches,
        topics: tuple[str, ...] = (),
        edited_graph: EditedGraph | None = None,
    ) -> Iterator[tuple[QuestionInput, Scored | None]]:
        """Run stages 1 to 5, over `edited_graph` if that is given. A question that has no topic gets None."""
        absent_step = self.manifest.variants[switches.variant].absent_step
        scorer = Scorer(switches, self.model, edited_graph or self.edited_graph(switches), absent_step, self._reviewer)
        with_hops = self._variant_with_hops(switches)
        for chunk in chunks(as_inputs(questions, switches), CHUNK):
            linked = self._question_linker.link(chunk, topics)
            with_topics = [question for question in linked if question]
            masked = [question for each in with_topics for question in each.masked_questions]
            outputs = {variant: self._runner.run(masked, variant) for variant in {switches.variant, with_hops}}
            scored = scorer.score(with_topics, outputs[switches.variant], outputs[with_hops])
            yield from zip(chunk, (next(scored) if question else None for question in linked), strict=True)

    def decide(
        self, asked: QuestionInput, scored: Scored, switches: Switches, settings: Settings | None = None
    ) -> Prediction:
        """Run stage 6. Training passes the `settings` that it is trying, in place of the variant's own."""
        prediction = decide(self.graph, asked, scored, switches, settings or self.manifest.variants[switches.variant])
        if self._has_other_facts and not switches.graph and prediction.answers:
            return replace(prediction, status="unsure", message=_STALE_EMBEDDINGS, answers=())
        return prediction

    def _explain(self, prediction: Prediction, top: int) -> Explanation:
        if isinstance(prediction, GivenChoicesPrediction):
            return explain_choices(prediction, self._explain)
        if isinstance(prediction, EntityPrediction):
            return self._explain_entities(prediction, top)
        explanation = super()._explain(prediction, top)
        if (
            isinstance(prediction, QueryPrediction)
            and not prediction.read
            and isinstance(prediction.by_hop_head, EntityPrediction)
        ):
            words = Explainer(self.edited_graph(prediction.switches), prediction.by_hop_head).explain(1)
            return replace(explanation, tokens=words.tokens, typos=words.typos)
        first = prediction.by_hop_head if isinstance(prediction, QueryPrediction) else prediction
        if first and first.message == NO_TOPIC and prediction.status != "answered":
            return replace(explanation, suggestions=self.linker.suggest(tidy(explanation.question)))
        return explanation

    def _explain_entities(self, prediction: EntityPrediction, top: int) -> Explanation:
        edited_graph, writer = self.edited_graph(prediction.switches.shown), self._query_writer
        explanation = Explainer(edited_graph, prediction).explain(top, self._topic_ranker.ranks(prediction, top))
        query, table, guessed = None, None, tuple[str, ...]()
        if prediction.answers:
            chains = prediction.scored.chains
            query, table = writer.query_and_table(prediction, chains, edited_graph)
            needs_guess = writer.needs_guess(prediction, chains)
            guessed = tuple(compress(explanation.answers, needs_guess))
        offered = self._without_unused(prediction) if prediction.unused_words and prediction.asked.way_back else ()
        return replace(
            explanation,
            query=query,
            table=table,
            readings=writer.readings(prediction),
            without_unused=offered,
            form=prediction.form,
            guessed=guessed,
        )

    def _without_unused(self, prediction: EntityPrediction) -> tuple[str, ...]:
        """The answers to the same question without its unused words."""
        asked = prediction.asked._replace(omitted=(*prediction.asked.omitted, *prediction.unused_words))
        topics = tuple(self.graph.names[topic] for topic in prediction.scored.linked.topics)
        return self.explain(
            next(self._predict(iter([asked._replace(way_back=False)]), prediction.switches, topics)), 1
        ).answers

    def asked_chains(self, scored: Scored, switches: Switches) -> tuple[Chain, ...]:
        """Give the chain that the question asks of each topic, whichever edges that topic has.

        For a variant that has no hop head it is the chain of `full`. There is none if `full` has no hop head either.
        """
        if scored.corrected:
            return scored.chains
        masked = scored.linked.masked_questions
        outputs = self._runner.run(masked, self._variant_with_hops(switches))
        forced = (with_forced(outputs[question], self.graph, switches) for question in masked)
        return tuple(output.hops.chain for output in forced if output.hops)

    def _variant_with_hops(self, switches: Switches) -> str:
        return switches.variant if self.manifest.shape.parts(switches.variant).graph else "full"

    def why_not(self, request: Request, name: str) -> "WhyNot":
        from kgqa.answer.probes import why_not  # it imports this module

        return why_not.why_not_in_graph(self, request, name)

    def edited_graph(self, switches: Switches) -> EditedGraph:
        edges = self.model.edges(switches.learned, switches.predicted)
        predicted = self.predicted_edges if switches.predicted else None
        return EditedGraph(self.graph, edges, switches.cut, switches.added, predicted)

    @cached_property
    def predicted_edges(self) -> PredictedEdges:
        return self.model.predicted

    @cached_property
    def _reasons(self) -> Reasons:
        """Generated questions about a whole graph have no answers but its facts. Any others may have."""
        has_other_answers = self.manifest.half or bool(self.data.benchmark) or GENERATED in self.splits
        return Reasons(self.predicted_edges, self.model.is_tuned and (has_other_answers or bool(self.num_learned)))

    @property
    def splits(self) -> tuple[str, ...]:
        return self.data.splits

    def questions(self, split: str) -> list[Question]:
        return self.data.questions(split)

    @property
    def num_learned(self) -> int:
        return len(self.data.learned)

    def forget(self) -> None:
        super().forget()
        self._question_linker.clear()
        self._runner.clear()
        self._reviewer.clear()
        self._topic_ranker.clear()
        self._query_writer.clear()

    @property
    def stamp(self) -> object:
        benchmark = self.data.benchmark
        graph = benchmark.stamp if benchmark else self.graph.entities
        return self.manifest, self._parser_name, graph, self._reader_stamp, self.revision


def _is_for_reader(prediction: Prediction, topics: tuple[str, ...]) -> bool:
    """Whether the reader may take a question: it is switched on, and no option is given that it would ignore."""
    asked, switches = prediction.asked, prediction.switches
    is_plain = switches.reader and switches.graph and not (switches.forced or topics or asked.choices.names)
    return is_plain and not unreadable(asked.question)
