"""What a visitor is told when a request fails."""

import logging
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from kgqa.answer.options import describe_problems
from kgqa.errors import KgqaError
from kgqa.ui.server.refusals import RefusalError

log = logging.getLogger(__name__)


def guarded(action: Callable[[], dict[str, Any] | None], local: bool) -> dict[str, Any]:
    """Run `action`, and turn a failure into a reply with an `error`. Only a `local` visitor sees a bug's details."""
    try:
        return action() or {}
    except KgqaError as error:
        return {"error": str(error)}
    except ValidationError as error:
        return {"error": describe_problems(error.errors())}
    except RefusalError:
        raise
    except Exception as error:
        log.exception("A request failed")
        return {"error": f"Something went wrong: {error!r}" if local else "Something went wrong.", "status": 500}
