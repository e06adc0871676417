"""The other names and the demonyms of countries, which the atlas has and which questions about any graph may use."""

from functools import cache

from kgqa.paths import ASSETS
from kgqa.text.mentions.name_table import key_of

_MORE_OFTEN_A_LANGUAGE = "English"


@cache
def country_names() -> dict[str, tuple[str, ...]]:
    """Return, for the key of each name of a country, the keys of all its names."""
    lines = (ASSETS / "atlas" / "entities.tsv").read_text(encoding="utf-8").splitlines()
    found: dict[str, tuple[str, ...]] = {}
    for name, _, _, aliases in (line.split("\t") for line in lines if "\tcountry\t" in line):
        keys = tuple(key_of(each) for each in (name, *aliases.split("|")) if each and each != _MORE_OFTEN_A_LANGUAGE)
        found |= dict.fromkeys(keys, keys)
    return found
