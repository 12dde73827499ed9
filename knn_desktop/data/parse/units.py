"""One unit has several spellings. No unit is ever converted into another."""

_SPELLINGS = (
    "$ us$ usd dollar",
    "€ eur euro",
    "£ gbp",
    "₹ inr rs rs.",
    "kg kilo kilogram",
    "g gram",
    "lb pound",
    "m metre meter",
    "km/h kph kmh",
    "l litre liter",
    "in inch inches",
    "ft foot feet",
    "yr year",
    "mo month",
    "h hr hour",
    "min minute",
    "s sec second",
)
_USUAL = {spelling: group.split()[0] for group in _SPELLINGS for spelling in group.split()}


def is_same_unit(one: str, other: str) -> bool:
    """Return whether two spellings name one unit, as `lb` and `Lbs` or `$` and `USD` do."""
    return one == other or _key(one) == _key(other)


def _key(unit: str) -> str:
    has_prefix = len(unit) <= 3 and unit[:1] in "mM" and unit[1:2].isupper()  # mW is not MW
    key = unit[:1] + unit[1:].lower() if has_prefix else unit.lower()
    if len(key) > 2 and "/" not in key and key not in _USUAL:
        key = key.removesuffix("s")
    return _USUAL.get(key, key)
