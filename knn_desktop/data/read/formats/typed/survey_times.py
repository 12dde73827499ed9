"""SPSS, Stata and SAS store dates and times as numbers, and only the display format tells."""

import re

import numpy as np

from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import Stored
from knn_desktop.util.arrays import Floats

_DAY = 86_400
_SPSS_START, _START_OF_1960 = -141_428, -3_653  # as days since 1970
_SPSS_DATE = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
_SPSS_TIME = re.compile(r"[DM]?TIME")
# SAS users name formats of their own, such as DTHFL, so only a whole name counts.
_SAS_MOMENT = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|EURDFDT"
    r"|NLDATM(?:AP|DT|[LMSWZ]|MD[LMS]?|MN|TM|TZ|W[NZ]|Y[MQ][LMS]?|Y[RW])?|(?:[EB]|IS)8601(?:D[TNZX]|LX)"
)
_SAS_DATE = re.compile(
    r"DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYMON|MONYY|(?:WEEK|WORD)DAT[EX]"
    r"|JULIAN|PDJUL[GI]|YYWEEK[UVW]|WEEK[UVW]|MINGUO|NENGO|HE?B?DATE|(?:[EB]|IS)8601DA"
    r"|NLDATE(?:[LMSW]|MD[LMS]?|MN|WN|Y[MQ][LMS]?|Y[RW])?|EURDF(?:D[DEN]|DWN|M[NY]|WDX|WKX)"
)
_SAS_DATE_PART = re.compile(r"YEAR|QTRR?|MONTH|MONNAME|DAY|JULDAY|WEEKDAY|DOWNAME")
_SAS_TIME = re.compile(
    r"TIME|TIMEAMPM|HHMM|HOUR|MMSS|TOD|NLTIME|NLTIMAP|(?:[EB]|IS)8601(?:T[MZX]|LZ)"
)
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}


def timed(values: Floats, shown: str, form: str) -> Stored | None:
    """Return dates or times if the display format says so. Each program has its own origin."""
    if form == "dta":
        match = _STATA_DATE.match(shown)
        return _stata_dates(values, match[1] or "d", match[2]) if match else None
    name = shown.upper().rstrip("0123456789. ")
    if form in ("sav", "por"):
        if _SPSS_DATE.fullmatch(name):
            return columns.dates((values + _SPSS_START * _DAY) / _DAY)
        return columns.durations(values) if _SPSS_TIME.fullmatch(name) else None
    if _SAS_MOMENT.fullmatch(name):
        return columns.dates((values + _START_OF_1960 * _DAY) / _DAY)
    if _SAS_DATE.fullmatch(name) or (_SAS_DATE_PART.fullmatch(name) and not _are_parts(values)):
        return columns.dates(values + _START_OF_1960)
    if name == "TOD":  # It also shows the time of day of a whole date and time.
        return columns.durations(values % _DAY)
    return columns.durations(values) if _SAS_TIME.fullmatch(name) else None


def _are_parts(values: Floats) -> bool:
    """Return whether the numbers are themselves months, days or years, and not dates."""
    known = values[~np.isnan(values)]
    return bool(((known >= 0) & (known <= 366)).all() or ((known >= 1800) & (known <= 2200)).all())


def _stata_dates(values: Floats, unit: str, parts: str) -> Stored:
    if unit in "cC":
        if parts and not re.search("[YyDd]", parts):
            return columns.durations(values / 1_000 % _DAY)
        return columns.dates((values / 1_000 + _START_OF_1960 * _DAY) / _DAY)
    if unit == "d":
        return columns.dates(values + _START_OF_1960)
    periods = np.nan_to_num(values).clip(-1e6, 1e6).astype(np.int64)
    years, weeks = np.divmod(periods, 52)  # Stata's year has exactly 52 weeks
    months, days = (12 * years, 7 * weeks) if unit == "w" else (periods * _MONTHS_IN[unit], 0)
    starts = (np.datetime64("1960-01") + months).astype("datetime64[D]").astype(float)
    return columns.dates(np.where(np.isnan(values), np.nan, starts + days))
