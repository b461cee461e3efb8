"""The roles of the columns in a table of stops, by their headings."""

import re
from functools import lru_cache

from app.problems.tsp.headings import classify_heading, split_words

STOP_ROLES = {"demand": "Demand", "earliest": "Earliest", "latest": "Latest", "service": "Service time"}
SETTING_LABELS = {
    "capacity": r"((vehicle|truck|van)s?[ _]?)?(capacity|kapazit(a|ä|ae)t|capacit[eé]|capacidade?)|max(imum)?[ _]?load",
    "vehicles": r"(?!.*(capac|kapaz|speed))"
    r"(((number|num|no|max)\.?[ _]?(of )?)?(vehicles|trucks|vans)|fleet[ _]?size|fahrzeuge)",
    "speed": r"(?!.*(mph|m/s|/min))((average|vehicle) )?speed",
}
DEPOT_PATTERN = r"d[eé]p[oô]t|warehouse|hub|lager|almac[eé]n|dep[oó]sito|entrep[oô]t"

_WINDOW = r"(delivery )?((time ?)?window|tw|time|zeitfenster)"
# Each must match all words of a heading, besides its unit.
_HEADING_PATTERNS = SETTING_LABELS | {
    "earliest": rf"({_WINDOW} ?)?(earliest|early|ready|open(s|ing)?|start|from|begin|not before|after|von|ab"
    rf"|fruhest\w*|debut|desde|inicio)( ?({_WINDOW}|arrival|delivery|start|date|at|from))*|e( i)?",
    "latest": rf"({_WINDOW} ?)?(latest|late|due|clos(es?|ing)|end|to|until|deadline|not after|before|(deliver )?by"
    rf"|bis|spatest\w*|fin|hasta)( ?({_WINDOW}|arrival|delivery|start|date|at|by))*|l( i)?",
    "service": r"(servic(e|ing)|unload(ing)?|dwell|handling)( ?(times?|duration|zeit))?"
    r"|(stop|visit) (time|duration)|duration|time on site|(stand|entlade)zeit|dauer|duree|servicio",
    "window": r"(delivery |time ?)?(windows?|slot)|tw|(opening|delivery) hours|zeitfenster|creneau|horario",
    "demand": r"(customer |order |delivery |(number|no|num) (of )?)?(demand[aes]?|quantity|qty|q|load|amount|weight"
    r"|volume|size|pallets|parcels|packages|boxes|crates|units|kg|bedarf|menge|nachfrage|gewicht|quantite|cantidad)",
    "pickup": r"(pick ?ups?|collect(ions?)?|returns|backhauls?|abholung)( (demand|quantity|qty|amount|weight|load))?",
    "depot": rf"(is ?)?({DEPOT_PATTERN})",
    "label": r"(customer|cust|client|order|store|stop|node)?( ?(id|no|nr|number))?|zip( ?code)?|post(al)? ?code|plz"
    r"|(tele)?phone( number)?|tel|index|unnamed",
}
_UNIT_PATTERN = re.compile(
    r"( in)? (min(ute)?s?|h(ou)?rs?|h|s(ec(ond)?s?)?|kg|t|lbs?|m|units|pallets|hh mm)$"
)


@lru_cache(1000)
def classify_stop_heading(heading: str) -> str | None:
    """Return the key of `_HEADING_PATTERNS` that `heading` matches, as "Service time (min)" does, or None."""
    text = " ".join(split_words(re.sub(r"(?<=.)[(\[].*", "", heading[:100])))
    for candidate in filter(None, (text, _UNIT_PATTERN.sub("", text))):
        for role, pattern in _HEADING_PATTERNS.items():
            if re.fullmatch(pattern, candidate):
                return role
    return None


def is_known_heading(heading: str) -> bool:
    return bool(classify_stop_heading(heading) or classify_heading(heading))


def find_unit_minutes(heading: str) -> float | None:
    """Return the minutes in the unit of time that `heading` ends with, or None."""
    unit = "".join(split_words(heading[:100])[1:][-1:])
    units = {r"min(ute)?s?|minuten": 1, r"h|h(ou)?rs?|stunden": 60, r"s|sec(ond)?s?": 1 / 60}
    return next((minutes for pattern, minutes in units.items() if re.fullmatch(pattern, unit)), None)
