"""What Wikidata's query results and RDF hold besides plain facts."""

from tests.formats.exports.reading import IV, facts, kinds, read

ENTITY, UNKNOWN = "http://www.wikidata.org/entity/Q", "http://www.wikidata.org/.well-known/genid/8ab"
PATHS = {
    "wd": "entity/",
    "wdt": "prop/direct/",
    "wdno": "prop/novalue/",
    "p": "prop/",
    "ps": "prop/statement/",
    "psv": "prop/statement/value/",
}
PREFIXES = "".join(f"@prefix {name}: <http://www.wikidata.org/{path}> .\n" for name, path in PATHS.items()) + (
    "@prefix wikibase: <http://wikiba.se/ontology#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    "@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
)


def test_an_entitys_page_gives_only_what_is_known(tmp_path):
    content = f"""wd:Q1 a wikibase:Item, wdno:P40 ; rdfs:label "{IV}"@mul ; wdt:P22 [], <{UNKNOWN}> ;
        wdt:P856 <https://voss.example/> ; wdt:P569 "1735-01-01T00:00:00Z"^^xsd:dateTime ; p:P569 wd:s1, wd:s2 .
        wd:s1 ps:P569 "1735-01-01T00:00:00Z"^^xsd:dateTime ;
            psv:P569 [ a wikibase:TimeValue; wikibase:timePrecision 9 ] .
        wd:s2 ps:P569 "1736-02-03T00:00:00Z"^^xsd:dateTime .
        wd:P569 rdfs:label "date of birth"@en ; wikibase:directClaim wdt:P569 ."""
    found = read(tmp_path, {"Q1.ttl": PREFIXES + content})
    assert facts(found) == {(IV, "date of birth", "1735"), (IV, "P856", "https://voss.example/")}
    assert kinds(found, IV) == [["thing"]]
    listed = {row.text for row in found.skipped}
    assert {"Q1 | P22", "Q1 | P40", "Q1 | P569 | 1736-02-03T00:00:00Z"} <= listed


def test_an_unknown_value_in_query_results_is_listed(tmp_path):
    found = read(
        tmp_path, {"q.csv": f"age,person,personLabel,father,fatherLabel\n54,{ENTITY}1,{IV},{UNKNOWN},{UNKNOWN}\n"}
    )
    assert (facts(found), len(found.skipped)) == ({(IV, "age", "54")}, 1)


def test_values_that_belong_together_stay_together(tmp_path):
    rows = f"country,countryLabel,year,population\n{ENTITY}1,Norland,2000,50\n{ENTITY}1,Norland,2010,60\n"
    assert facts(read(tmp_path, {"q.csv": rows})) == {
        (f"country record {number}", *fact)
        for number, year, population in ((1, "2000", "50"), (2, "2010", "60"))
        for fact in (("country", "Norland"), ("year", year), ("population", population))
    }
