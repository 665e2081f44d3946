"""The `nightly` section of benchmark.yaml."""

import re
from datetime import datetime
from difflib import get_close_matches
from typing import Annotated, Literal
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator

from ebench.domain import Many, Section
from ebench.domain.kinds import KindName

_FIELD = r"(\*|\w+(-\w+)?)(/\d+)?"


class Nightly(Section):
    enabled: bool = False
    """Starts the schedule."""
    cron: str = "0 3 * * *"
    """Five fields, with lists, ranges, steps and three-letter names."""
    timezone: str = "UTC"
    """An IANA name, for the cron line and the labels."""
    budget: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """US dollars for a whole night. Without it, the config's own `budget`."""
    against: Annotated[str, Field(min_length=1)] | None = None
    """A label to compare each night with, in place of the earlier nights."""
    calibrate: Many[Literal[KindName, "all"]] = ()
    """Kinds in which each night also finds every agent's level, with fresh trials."""

    @field_validator("cron")
    @classmethod
    def _five_fields(cls, cron: str) -> str:
        fields = cron.split()
        # Dialects of cron differ on L, W, # and seconds, and Dagster must read this as we do.
        words = re.findall(r"[A-Za-z]+", cron)
        plain = all(re.fullmatch(_FIELD, item, re.A) for field in fields for item in field.split(","))
        try:
            if len(fields) == 5 and plain and all(len(word) == 3 for word in words):
                next(CronSim(cron, datetime(2000, 1, 1)))
                return " ".join(fields)
        except (CronSimError, StopIteration):
            pass
        raise ValueError('should be a cron line of five fields that comes due, such as "0 3 * * *"')

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name != "UTC" and name not in (zones := available_timezones() - {"localtime"}):
            close = get_close_matches(name, zones, n=1) or ["Europe/Paris"]
            raise ValueError(f'names "{name}", which is not a time zone. Write one such as {close[0]}')
        return name
