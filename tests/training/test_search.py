import numpy as np

from kgqa.training.search import Case, search_chains


def best_chain(graph, examples):
    cases = [
        Case(graph.ids[topic], tuple(sorted(graph.ids[a] for a in answers))) for topic, answers in examples.items()
    ]
    targets = search_chains(graph, [cases], np.array([False]))
    return targets.chains[0, 0].tolist(), bool(targets.returns[0, 0]), targets.weights[0, 0]


def test_answers_alone_reveal_the_chain_and_the_gate(library):
    assert best_chain(library, {"Emma": ["Jane Austen"]}) == ([0, -1, -1], False, 1)
    assert best_chain(library, {"George Orwell": ["dystopia", "satire"]}) == ([1, 2, -1], False, 1)
    assert best_chain(library, {"1984": ["1984", "Animal Farm"]}) == ([0, 1, -1], True, 1)


def test_questions_with_one_text_pool_their_evidence(library):
    # For Emma, the same author and the same genre give the same book.
    assert best_chain(library, {"Emma": ["Persuasion"], "Dracula": ["Frankenstein"]}) == ([2, 3, -1], False, 1)
    assert best_chain(library, {"Emma": ["Persuasion"], "Dracula": []}) == ([0, 1, -1], False, 1)


def test_answers_that_no_chain_explains_teach_nothing(library):
    assert best_chain(library, {"Emma": ["Voltaire"]})[2] == 0
