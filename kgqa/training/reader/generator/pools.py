"""The package's TOML files, and drawing from them."""

import random
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

Entry = dict[str, Any]


def _read(name: str) -> Entry:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


WORDINGS, FIELDS, KINDS, WORDS = _read("wordings"), _read("fields"), _read("kinds"), _read("words")


@cache
def listed(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())


@cache
def _pieces(pattern: str) -> list[list[str]]:
    return [piece.split("|") for piece in re.split(r"[\[\]]", pattern)]


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def one_of(self, text: str) -> str:
        """Draw an item of a list with commas."""
        return self.choice(listed(text))

    def fill(self, pattern: str, **slots: str) -> str:
        """Draw one option of each `[a|b]` in a pattern, and fill in each `{slot}`."""
        drawn = [options[int(self.random() * len(options))] for options in _pieces(pattern)]
        return "".join(drawn).format_map(slots)

    def say(self, key: str, **slots: str) -> str:
        """Fill one of the patterns that `wordings.toml` has under a key."""
        return self.fill(self.choice(WORDINGS[key]), **slots)
