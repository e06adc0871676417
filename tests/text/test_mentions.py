from datetime import date

import pytest

from kgqa.query.sketch.catalog import Catalog, Field
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.name_table import NameTable
from kgqa.text.mentions.tokens import reader_words

SORT = Field("item", "sort", "text", ("laptop", "US"))
NAMES = ["Maya Patel", "Ravi Patel", "NorwickBlue", "Café Zoë", "order 1042", "C++", "C", "1984", "Togo"]
FINDER = MentionFinder(
    Catalog(("item", "order"), (), (SORT,)),
    NameTable.of([*((name, "item") for name in NAMES), *((value, SORT) for value in SORT.values)]),
    (),
    {"2017-08-04"},
)


def find(question):
    return FINDER.find(question, reader_words(question), date(2027, 1, 4))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *(("$1,200.50", 1200.5), ("1.5m", 1.5e6), ("15k", 15e3), ("a dozen", 12), ("twenty five", 25), ("3rd", 3)),
        *(("half a million", 5e5), ("two hundred and five", 205), ("-5", -5), ("2kg", 2), ("3 million", 3e6)),
    ],
)
def test_numbers(text, number):
    assert find(f"over {text} please")[0].number == number


@pytest.mark.parametrize(
    ("text", "period"),
    [
        *(("2021", "2021"), ("March 3rd, 2021", "2021-03-03"), ("3 mar 2021", "2021-03-03"), ("may 2020", "2020-05")),
        *(("27/08/2017", "2017-08-27"), ("04/08/2017", "2017-08-04"), ("01/02/2020", None), ("last year", "2026")),
        *(("Q2 2020", "2020-04/2020-06"), ("the 90s", "1990/1999"), ("last 3 months", "2026-10-04/2027-01-04")),
    ],
)
def test_dates(text, period):
    (mention,) = find(f"since {text}")
    assert (mention.date, mention.certain) == (period, True)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        *(("maya patel's", ["Maya Patel"]), ("Patel", ["Maya Patel", "Ravi Patel"]), ("norwick blue", ["NorwickBlue"])),
        *(
            ("cafe zoe", ["Café Zoë"]),
            ("1042", ["order 1042"]),
            ("order 1043", []),
            ("c++", ["C++"]),
            ("to go", ["Togo"]),
        ),
        *(("laptops", ["laptop"]), ("maya ptael", ["Maya Patel"]), ("us", []), ("US", ["US"])),
    ],
)
def test_names_and_texts(text, names):
    meanings = [[*m.things.values(), *m.texts.values()] for m in find(f"about {text}")]
    assert [name for each in meanings[:1] for listed in each for name in listed] == names


def test_one_mention_has_every_meaning_of_its_words():
    (mention,) = find("who wrote 1984")
    assert (mention.things, mention.number, mention.date) == ({"item": ("1984",)}, 1984, "1984")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("awaiting a reply from the customer", "Awaiting customer reply"),
        ("pending customer replies", None),
        ("closed with no fault seen", "Closed; no fault found"),
        ("closed and a fault found", None),
        ("at level 3 of the support desk", None),
    ],
)
def test_most_words_of_a_long_category_stand_for_it_unless_they_differ_in_a_negation_or_a_number(text, value):
    status = Field(
        "ticket", "status", "text", ("Awaiting customer reply", "Closed; no fault found", "Support desk level 2")
    )
    finder = MentionFinder(Catalog(("ticket",), (), (status,)), NameTable.of([(v, status) for v in status.values]), ())
    found = finder.find(question := f"tickets {text}", reader_words(question), date(2027, 1, 4))
    assert [mention.texts[status][0] for mention in found if mention.texts] == [value] * bool(value)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("between 5 and 10 million", [5e6, 1e7]),
        ("between 500 and 2k", [500, 2000]),
        ("between 5 and 10 kg", [5, 10]),
        ("longer than an hour", [60]),
        ("under half an hour", [30]),
        ("over 2 hours", [120]),
        ("over 2 months", [2]),
        ("the top 3 days", [3]),
    ],
)
def test_a_number_takes_the_scale_of_its_range_and_the_unit_of_its_field(text, numbers):
    finder = MentionFinder(Catalog(("film",), (), (Field("film", "Length (min)", "number"),)), NameTable.of([]), ())
    found = finder.find(question := f"films {text}", reader_words(question), date(2027, 1, 4))
    assert [mention.number for mention in found if mention.exact] == numbers


def test_a_month_takes_the_year_of_the_one_that_it_is_joined_to():
    assert [m.date for m in find("between June and August 2024") if m.date] == ["2024-06", "2024-08"]
    assert [m.date for m in find("from November to February 2024") if m.date] == ["2023-11", "2024-02"]
    assert [m.date for m in find("in the first half of 2024") if m.date] == ["2024-01/2024-06"]


def test_a_country_is_found_by_its_other_names_unless_a_language_may_be_meant():
    assert [m.texts[SORT] for m in find("American items")] == [("US",)]
    assert [m.things["item"] for m in find("Togolese items")] == [("Togo",)]
    assert not find("who speaks Togolese")


def test_a_slip_in_a_labels_or_a_querys_word_is_mended_and_a_name_is_left():
    words = ["how", "mnay", "oredrs", "Odrer", "older"]
    assert FINDER.respelled(words, []) == {1: "many", 2: "orders"}
