"""Questions whose likeliest reading means something else. The shipped reader gives the right answer or none."""

import pandas as pd
import pytest

import kgqa

DRIVERS = {
    "Name": ["Ana Brill", "Tom Okra", "Lena Fitch", "Raj Pellam"],
    "Age": [31, 58, 44, 26],
    "DOB": ["1995-02-11", "1968-05-21", "1982-07-30", "2000-09-14"],
    "Joined": ["2014-03-01", "2025-03-02", "2010-03-03", "2021-03-04"],
    "Points": [0, 3, 6, None],
    "Referred by": [None, "Ana Brill", "Tom Okra", "Tom Okra"],
}
VEHICLES = {
    "Plate": ["KX10 ABD", "KX11 ABD", "KX12 ABD", "KX13 ABD"],
    "Year": [2015, 2021, 2017, 2024],
    "Driver": DRIVERS["Name"],
    "Purchase price": [30_000, 9_000, 21_000, 15_000],
}
REPAIRS = {
    "Repair ID": [501, 502, 503, 504, 505],
    "Plate": ["KX10 ABD", "KX10 ABD", "KX11 ABD", "KX12 ABD", "KX12 ABD"],
    "Garage": ["Quickfix", "Dale Autos", "Quickfix", "Dale Autos", "Dale Autos"],
    "Cost": [900, 80, 700, 120, 150],
    "Labour (h)": [5, 1, 4, 2, 2],
    "Qty": [4, 1, 2, 2, 1],
    "Status": ["Done", "To do", "Done", "Done", "In progress"],
    "Priority": ["High", "Low", "Medium", "Low", "Medium"],
}


@pytest.fixture(scope="module")
def fleet():
    tables = {"drivers": DRIVERS, "vehicles": VEHICLES, "repairs": REPAIRS}
    return kgqa.from_graph({name: pd.DataFrame(columns) for name, columns in tables.items()})


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("drivers with no points", {"Ana Brill", "Raj Pellam"}),
        ("drivers with points", {"Tom Okra", "Lena Fitch"}),
        ("who referred Tom Okra", {"Ana Brill"}),
        ("who did Tom Okra refer", {"Lena Fitch", "Raj Pellam"}),
        ("who was referred by Tom Okra", {"Lena Fitch", "Raj Pellam"}),
        ("who was not referred", {"Ana Brill"}),
        ("which repairs are not done", {"repair 502", "repair 505"}),
        ("total hours of the repairs at Quickfix", {"9"}),
        ("which vehicle was the most expensive", {"KX10 ABD"}),
        ("who is the oldest driver", {"Tom Okra"}),
        ("which vehicles are newer than 2018", {"KX11 ABD", "KX13 ABD"}),
    ],
)
def test_the_answer_is_right(fleet, question, right):
    assert set(fleet.ask(question).answers) == right


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("which vehicles are older than 2018", {"KX10 ABD", "KX12 ABD"}),
        ("what is the oldest vehicle", {"KX10 ABD"}),
        ("which garage is cheapest", {"Dale Autos"}),
        ("newest driver", {"Tom Okra"}),
        ("longest serving driver", {"Lena Fitch"}),
        ("which vehicles were only repaired at Quickfix", {"KX11 ABD"}),
        ("which drivers have no points recorded", {"Raj Pellam"}),
        ("who is Tom Okra's referrer", {"Ana Brill"}),
        ("are all repairs done", {"no"}),
        ("is every repair high priority", {"no"}),
        ("repairs with at least medium priority", {"repair 501", "repair 503", "repair 505"}),
        ("the cheapest repair at each garage", {"repair 502", "repair 503"}),
        ("total value of the repairs", {"1950"}),
        ("how many repairs has Dale Autos done", {"1"}),
    ],
)
def test_the_answer_is_right_or_withheld(fleet, question, right):
    explanation = fleet.ask(question)
    assert explanation.status == "unsure" or set(explanation.answers) == right


STATEMENT = {
    "Date": ["2026-09-01", "2026-09-04", "2026-09-07", "2026-09-10", "2026-09-13"],
    "Category": ["Food", "Wages", "Housing", "Food", "Housing"],
    "Amount": [-20, 2000, -800, -35, -40],
    "Balance": [80, 2080, 1280, 1245, 1205],
}
WEATHER = {"date": STATEMENT["Date"], "max_temp": [18, 21, 16, 15, 19], "rain_mm": [14, 0, 3, 2, 0]}


@pytest.mark.parametrize(
    ("table", "question", "right"),
    [
        (STATEMENT, "how much did I spend in total", {"-895"}),
        (STATEMENT, "how much did I earn", {"2000"}),
        (STATEMENT, "which category did I spend the least on", {"Food"}),
        (STATEMENT, "what is my balance", {"1205"}),
        (WEATHER, "did it rain on 4 September 2026", {"no"}),
        (WEATHER, "when did it last rain", {"2026-09-10"}),
    ],
)
def test_a_question_about_a_log_is_right_or_withheld(table, question, right):
    explanation = kgqa.from_graph({"transactions" if table is STATEMENT else "weather": pd.DataFrame(table)}).ask(
        question
    )
    assert explanation.status == "unsure" or set(explanation.answers) == right


def test_spending_of_one_sign_is_added_up():
    statement = kgqa.from_graph({"transactions": pd.DataFrame(STATEMENT)})
    assert statement.ask("how much did I spend on food").answers == ("-55",)


@pytest.fixture(scope="module")
def bookings():
    table = {
        "Booking ID": [1, 2, 3, 4],
        "Guest": ["Uma Skerritt", "Theo Garrick", "Uma Skerritt", "Yara Pell"],
        "Arrive": STATEMENT["Date"][:4],
        "Room": ["Loft", "Barn", "Loft", "Barn"],
        "Nights": [9, 2, 3, 4],
        "Paid": ["no", "yes", "no", "yes"],
    }
    return kgqa.from_graph({"bookings": pd.DataFrame(table)})


def test_a_first_name_finds_a_person_in_a_column_of_texts(bookings):
    assert bookings.ask("when does theo arrive").answers == ("2026-09-04",)


@pytest.mark.parametrize(
    ("question", "right"),
    [("did uma pay", "no"), ("how many nights in the loft", "12"), ("latest nights for the loft", "3")],
)
def test_a_question_about_bookings_is_right_or_withheld(bookings, question, right):
    assert bookings.ask(question).answers in ((right,), ())


PLAYERS = {
    "Player": DRIVERS["Name"],
    "Handicap": [32, 5, 14, 20],
    "Rank": [3, 4, 1, 2],
    "Time (s)": [78, 64, 90, 70],
    "Wins": [0, 1, 5, 2],
}


@pytest.fixture(scope="module")
def players():
    return kgqa.from_graph({"players": pd.DataFrame(PLAYERS)})


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("who is top ranked", {"Lena Fitch"}),
        ("who has the highest rank", {"Lena Fitch"}),
        ("who is ranked lowest", {"Tom Okra"}),
        ("who is ranked higher than Ana Brill", {"Lena Fitch", "Raj Pellam"}),
        ("who has the worst handicap", {"Ana Brill"}),
        ("who has the highest handicap", {"Ana Brill"}),
        ("who has a better handicap than Lena Fitch", {"Tom Okra"}),
        ("who has the worst time", {"Lena Fitch"}),
    ],
)
def test_the_best_is_the_lowest_where_less_is_better(players, question, right):
    assert set(players.ask(question).answers) == right


STAFF = {"Name": DRIVERS["Name"], "Manager": DRIVERS["Referred by"], "Salary": [90, 70, 30, 40]}
ORDERS = {
    "Order": [1001, 1002, 1003, 1004],
    "Product": ["Mug", "Print", "Mug", "Print"],
    "Qty": [9, 1, 8, 2],
    "Price": [8, 30, 8, 30],
}
HARVESTS = {"Plot": ["North", "North", "North", "South", "South"], "Kg": [1, 2, 1, 30, 25]}


@pytest.mark.parametrize(
    ("name", "table", "question", "right"),
    [
        ("players", PLAYERS, "who won", {"Tom Okra", "Lena Fitch", "Raj Pellam"}),
        ("employees", STAFF, "how many managers are there", {"2"}),
        ("employees", STAFF, "average salary of managers", {"80"}),
        ("employees", STAFF, "average salary per employee", {"57.5"}),
        ("orders", ORDERS, "which product sold the most", {"Mug"}),
        ("orders", ORDERS, "biggest order", {"order 1001"}),
        ("orders", ORDERS, "average order value", {"56.5"}),
        ("orders", ORDERS, "total sales", {"226"}),
        ("harvests", HARVESTS, "which plot produced the most", {"South"}),
    ],
)
def test_the_right_things_are_counted_or_the_answer_is_withheld(name, table, question, right):
    explanation = kgqa.from_graph({name: pd.DataFrame(table)}).ask(question)
    assert explanation.status == "unsure" or set(explanation.answers) == right


def test_a_superlative_ranks_the_noun_after_it():
    assert kgqa.load("atlas").ask("the capital of Peru's most populous neighbour").answers == ("Brasília",)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what is the smallest country in europe", "Vatican City"),
        ("second largest country in africa", "Democratic Republic of the Congo"),
    ],
)
def test_a_vague_size_is_answered_and_the_other_size_is_offered(question, answer):
    explanation = kgqa.load("atlas").ask(question)
    assert explanation.answers == (answer,)
    assert "area" in explanation.readings[0].text
    assert "population" in explanation.readings[1].text
