"""The training questions of Spider (Yu et al. 2018) as sketches. Its dev set is a test here, and is never read."""

from kgqa.training.reader.public.spider.questions import HELD_OUT, domains

__all__ = ["HELD_OUT", "domains"]
