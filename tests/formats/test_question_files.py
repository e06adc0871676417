import gzip
import io

import pytest
from openpyxl import Workbook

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
        '[\n {"Question": "Where is São Paulo, again?", "answers": [{"id": "e7", "text": "Paris, Texas"}, "007"]},\n'
        ' {"Question": "who?", "answers": null}\n]',
        '{"questions": [{"query": "Where is São Paulo, again?", "gold": "Paris, Texas|007"}, '
        '{"query": "who?", "gold": NaN}]}',
        "question,answers\n\"Where is São Paulo, again?\",\"['Paris, Texas', '007']\"\nwho?,[]\n",
        "question,answers\n\"Where is São Paulo, again?\",\"['Paris, Texas' '007']\"\nwho?,[]\n",
        "Question ID;Question Text;Model answer;Expected Answer\n1;Where is São Paulo, again?;x;Paris, Texas|007\n"
        "2;who?;y;\n",
        "Where\xa0is Sa\u0303o Paulo, again?\tParis,\xa0Texas|007\nwho?\t\n",
        "Question;Answer 1;Answer 2\nWhere is São Paulo, again?;Paris, Texas;007\nwho?;;\n",
        "Where is São Paulo, again?\tParis, Texas|007\r\nwho?\t\r\n".encode("cp1252"),
        "Where is São Paulo, again?\tParis, Texas|007\r\nwho?\t\r\n".encode("utf-16"),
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
        ("Frage,Antwort\nWer ist das?,Ilka\n", "no column named question"),
        ("question,notes\nWho is it?,x\n", "no column named answers"),
        (f"question,answers,hops\nWho is it?,x,{'9' * 5000}\n", "line 2: hops must be a whole number"),
        (f'{{"question": "a", "answers": [], "hops": {"9" * 5000}}}', "line 1: this is not valid JSON"),
        ('[{"question": "a", "answers": []},\n{"question": "b", "answers": [{"id": 7}]}]', "line 2: an answer that"),
        ('[{"question": "a", "answers": []},', "not closed"),
        ('{"question": "a", "answers": ' + "[" * 100_000, "line 1: this is not valid JSON"),
    ],
    ids=lambda value: value[:30],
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
        ('"choices": 3, "answer": "a"', "must be a list"),
        ('"choices": ["a", null], "answer": "a"', "list of strings"),
        ('"choices": ["a"], "answer": "a"', "at least two"),
        ('"choices": ["cat", "dog"], "answer": "B"', "none of the choices"),
    ],
)
def test_flawed_choices_are_named_with_their_line(save, row, message):
    with pytest.raises(KgqaError, match=f"line 1: .*{message}"):
        read_questions(save(f'{{"question": "q", {row}}}'))


def workbook(*sheets):
    book, saved = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_uploaded_workbooks_and_compressed_files_are_read():
    rows = [["Question", "Expected answer"], ["Where is São Paulo, again?", "Paris, Texas\n007"], ["who?", None]]
    assert read_questions("mine.xlsx", workbook([["Notes on these"]], rows)) == EXPECTED
    assert read_questions("mine.xlsx", workbook(rows[1:])) == EXPECTED
    packed = gzip.compress("Where is São Paulo, again?\tParis, Texas|007\nwho?\t\n".encode())
    assert read_questions("mine.tsv.gz", packed) == EXPECTED


def test_a_caller_bounds_the_unpacked_bytes_and_the_answers():
    with pytest.raises(KgqaError, match=r"more than 0\.1 MB"):
        read_questions("q.tsv.gz", gzip.compress(b"who?\ta\n" * 20_000), max_bytes=100_000)
    with pytest.raises(KgqaError, match=r"more than 0\.1 MB"):
        read_questions("q.xlsx", workbook([["who is it? " * 20, "a"]] * 2_000), max_bytes=100_000)
    with pytest.raises(KgqaError, match="line 1: the question has 3 answers"):
        read_questions("q.tsv", b"who?\ta|b|c", max_answers=2)
    for content in (b"who?\ta\n" * 4, b"who?\ta\n" * 40 + b"broken", b'{"question": "who?", "answers": []}' * 4 + b"{"):
        with pytest.raises(KgqaError, match="more than 3 questions"):
            read_questions("q.txt", content, max_questions=3)


def test_hops_are_read_as_pandas_writes_them(save):
    questions = read_questions(save("question,answers,hops\nWho is it?,a,1.0\nWho else?,,\nAnd who?,b,2-hop\n"))
    assert [question.hops for question in questions] == [1, None, 2]


@pytest.mark.parametrize("name", ["[Rec]", "[500] Days", "{braces}", "(500) Days of Summer", "'Til Death"])
def test_an_answer_in_brackets_is_no_list(save, name):
    assert read_questions(save(f"Which film?\t{name}"))[0].answers == (name,)


@pytest.mark.parametrize(
    "content",
    [
        'question,answers\n"Who, then?",Brindle Works\n',
        "id;Question\n1;Who, then?\n",
        "question\nWho, then?\n",
        'Question\n"Who, then?"\n',
        '["Who, then?"]',
    ],
)
def test_questions_to_ask_lose_their_header_and_answers(save, content):
    assert read_texts(save(content)) == [("Who, then?", ())]
