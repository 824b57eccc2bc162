"""`DateRange`: a filter on the `Date` tag, which may be incomplete or in a national format."""

import calendar
import contextlib
import datetime
import re
from typing import NamedTuple, Self

from crownhead.errors import InvalidArgumentError
from crownhead.messages import create_message

type DateLike = str | int | datetime.date

_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[-./]([0-9]{1,2}|\?\??)(?:[-./]([0-9]{1,2}|\?\??))?)?")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-./]([0-9]{1,2})[-./]([0-9]{4})")
_YEAR = re.compile(r"(?<![0-9])[0-9]{4}(?![0-9])")


class DateRange(NamedTuple):
    """The days from `first` to `last`, inclusive."""

    first: datetime.date
    last: datetime.date

    @classmethod
    def from_bounds(cls, since: DateLike | None, until: DateLike | None) -> Self | None:
        """Return None if both bounds are absent. A year or a month as a bound includes all of its days."""
        if not (since or until):
            return None
        first = _parse_bound(since).first if since else datetime.date.min
        last = _parse_bound(until).last if until else datetime.date.max
        if first > last:
            raise InvalidArgumentError(create_message("dates.reversed", since=str(since), until=str(until)))
        return cls(first, last)

    def match_tag(self, tag: str) -> bool:
        """Return whether any day that `tag` may denote is in the range. A tag without a year never is."""
        return any(first <= self.last and self.first <= last for first, last in _parse_tag(tag.strip()))


def _parse_bound(bound: DateLike) -> DateRange:
    text = f"{bound:%Y-%m-%d}" if isinstance(bound, datetime.date) else str(bound).strip()
    if (match := _YEAR_FIRST.fullmatch(text)) and (period := _create_period(*match.groups())):
        return period
    raise InvalidArgumentError(create_message("dates.invalid", text=repr(text[:40])))


def _parse_tag(tag: str) -> list[DateRange]:
    """Return the periods that `tag` may denote. In `05-06-1990`, either the day or the month is first."""
    periods = []
    if match := _YEAR_FIRST.match(tag):
        periods = [_create_period(*match.groups())]
    elif match := _YEAR_LAST.match(tag):
        periods = [_create_period(*match.group(3, 2, 1)), _create_period(*match.group(3, 1, 2))]
    if not any(periods):
        periods = [*map(_create_period, _YEAR.findall(tag))]
    return [*filter(None, periods)]


def _create_period(year: str, month: str | None = None, day: str | None = None) -> DateRange | None:
    """Return the days of a year, a month or one day, or None if there is no such date."""
    with contextlib.suppress(ValueError):
        if not (month and month.isdigit()):
            return DateRange(datetime.date(int(year), 1, 1), datetime.date(int(year), 12, 31))
        if day and day.isdigit():
            date = datetime.date(int(year), int(month), int(day))
            return DateRange(date, date)
        first = datetime.date(int(year), int(month), 1)
        return DateRange(first, first.replace(day=calendar.monthrange(first.year, first.month)[1]))
    return None
