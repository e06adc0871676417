import pytest

from kgqa import KgqaError
from kgqa.formats.question_files import read_questions, read_texts
from kgqa.formats.questions import Question

EXPECTED = [Question("Where is São Paulo, again?", ("Paris, Texas", "007")), Question("who?", ())]


@pytest.fixture
def save(tmp_path):
    def write(content):
        (tmp_path / "questions").write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / "questions")

    return write


@pytest.mark.parametrize(
    "content",
    [
        "Where is São Paulo, again?\tParis, Texas|007\nwho?\t\n",
        "\ufeffQuestion\tAnswers\r\n\r\n Where is São Paulo, again? \tParis, Texas | 007\r\nwho?\t",
        'question,answers\n"Where is São Paulo, again?","Paris, Texas|007"\nwho?,\n',
        "My questions\n;ANSWER;QUESTION\n0;Paris, Texas|007;Where is São Paulo, again?\n;;\n1;;who?\n",
        '{"question": "Where is São Paulo, again?", "answers": ["Paris, Texas", "007"]}\n'
        '{"question": "who?", "answers": []}',
    ],
)
def test_every_form_reads_the_same(save, content):
    assert read_questions(save(content)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no questions"),
        ("a\tb\nno answer here\n", "line 2"),
        ("question,answers\nWhere is Paris, Texas,USA\n", "line 2"),
        ('question,answers\n"unclosed,a\nnext",b\n', "line 2"),
        ('{"question": "a", "answers": []}\n{"question": ', "line 2"),
        ("choices,answer\na|b,a\n", "no column named question"),
        ('{"question": "a"}', 'needs "answers"'),
        ("São\tb".encode("cp1252"), "not UTF-8"),
        ("a\tb".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_broken_file_is_explained(save, content, message):
    with pytest.raises(KgqaError, match=message):
        read_questions(save(content))


def test_a_list_of_questions(save):
    assert read_texts(save("\ufeff[Peru] capital\r\n\r\nwho, me?\tgold\n")) == [
        ("[Peru] capital", ()),
        ("who, me?", ()),
    ]
    assert read_texts(save('{"question": ""}\n{"question": "b"}\n')) == [("", ()), ("b", ())]


@pytest.mark.parametrize(
    "content",
    [
        '{"question": "How many?", "choices": [1, "two"], "answer": "two"}',
        '{"question": {"stem": "How many?", "choices": [{"label": "A", "text": "1"}, {"label": "B", "text": "two"}]}, '
        '"answerKey": "B"}',
        "Question,Choices,Answer\nHow many?,1 | two,two\n",
    ],
)
def test_choices_are_read_in_each_form(save, content):
    (question,) = read_questions(save(content))
    assert (question.text, question.choices, question.answers) == ("How many?", ("1", "two"), ("two",))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('"choices": "a|b", "answer": "a"', "must be a list"),
        ('"choices": ["a", null], "answer": "a"', "list of strings"),
        ('"choices": ["a"], "answer": "a"', "at least two"),
        ('"choices": ["cat", "dog"], "answer": "B"', "none of the choices"),
    ],
)
def test_flawed_choices_are_named_with_their_line(save, row, message):
    with pytest.raises(KgqaError, match=f"line 1: .*{message}"):
        read_questions(save(f'{{"question": "q", {row}}}'))
