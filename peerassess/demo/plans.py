"""What the demo needs to know to play a piece of coursework."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Protocol

from django.utils import timezone

Step = tuple[int, Callable[[], object]]  # A day, and what happens on it. Today is 0.


@dataclass(frozen=True)
class TermCalendar:
    """Dates as they must be stored on the first day, to be right once the days until today have passed."""

    zone: tzinfo
    first_day: int

    def evening_of(self, day: int) -> datetime:
        tonight = datetime.combine(timezone.localdate(timezone=self.zone), time(23, 59), self.zone)
        return (tonight + timedelta(days=day)).astimezone(UTC) - timedelta(days=self.first_day)


class Plan(Protocol):
    def steps(self) -> Iterator[Step]:
        """Those before today keep two days from any deadline, so that the hour of the day cannot matter."""

    def set_up(self, calendar: TermCalendar) -> None: ...

    def release(self) -> None:
        """Whatever is to be released, now that today's grades are worked out."""
