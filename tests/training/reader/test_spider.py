"""SQL as sketches, on a small invented database."""

import sqlite3
from contextlib import closing

import pytest

from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.notation import parse_sketch

pytest.importorskip("sqlglot")
from kgqa.training.reader.public.spider.database import UnsupportedError, read_schema
from kgqa.training.reader.public.spider.questions import convert

SCRIPT = """
CREATE TABLE teams (id INTEGER PRIMARY KEY, name, city);
CREATE TABLE players (id INTEGER PRIMARY KEY, name, age, retired, team_id REFERENCES teams);
CREATE TABLE clubs (id INTEGER PRIMARY KEY, name);
CREATE TABLE member_of (player_id REFERENCES players, club_id REFERENCES clubs);
INSERT INTO teams VALUES (1, 'Reds', 'Lowby'), (2, 'Blues', 'Lowby'), (3, 'Greens', 'Norwick');
INSERT INTO players VALUES (1, 'Ilka', 30, 'T', 1), (2, 'Tam', 20, 'F', 1);
INSERT INTO clubs VALUES (1, 'Chess');
INSERT INTO member_of VALUES (1, 1);
"""
JOINED = "FROM teams t JOIN players p ON t.id = p.team_id"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("spider") / "league.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SCRIPT)
    return read_schema({"table_names_original": [], "column_names_original": [], "column_types": []}, path)


@pytest.mark.parametrize(
    ("sql", "sketch"),
    [
        ('SELECT DISTINCT name FROM teams WHERE city = "lowby"', 'team(city = "Lowby")'),
        (
            "SELECT count(*) FROM players WHERE retired = 'T' OR age < 25",
            "player(any(retired, age < 25)) show count(self)",
        ),
        (f"SELECT p.age {JOINED} WHERE t.name LIKE 'R%'", 'player(team(self starts "R")) show age'),
        (f"SELECT t.name {JOINED} GROUP BY t.id ORDER BY count(*) DESC LIMIT 1", "team sort count(player) desc top 1"),
        (f"SELECT t.name {JOINED} GROUP BY t.id HAVING count(*) >= 2", "team(count(player) >= 2)"),
        (f"SELECT t.city, avg(age) {JOINED} GROUP BY t.city", "player show team.city, avg(age)"),
        ("SELECT name FROM teams WHERE id NOT IN (SELECT team_id FROM players)", "team(not player)"),
        (f"SELECT name FROM teams EXCEPT SELECT t.name {JOINED} WHERE age > 25", "team(not player(age > 25))"),
        ("SELECT name FROM players WHERE age = (SELECT max(age) FROM players)", "player sort age desc top 1"),
        ("SELECT id FROM players WHERE age > (SELECT avg(age) FROM players)", "player(age > avg)"),
        (
            "SELECT count(*) FROM member_of JOIN clubs ON club_id = id WHERE name = 'Chess'",
            'player(club = "Chess") show count(self)',
        ),
    ],
)
def test_sql_becomes_the_sketch_that_a_person_would_write(database, sql, sketch):
    assert convert("a question", sql, database) == canonical(parse_sketch(sketch, database.catalog))


@pytest.mark.parametrize(
    "sql", ["SELECT age + 1 FROM players", "SELECT t.name FROM teams t JOIN clubs c ON t.id = c.id"]
)
def test_what_no_sketch_says_is_refused(database, sql):
    with pytest.raises(UnsupportedError):
        convert("a question", sql, database)
