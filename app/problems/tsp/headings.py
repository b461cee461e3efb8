"""The meanings of column headings in tables of cities."""

import re
import unicodedata
from functools import lru_cache

# Words are in lower case, without accents.
_HEADING_PATTERNS = {
    "latitude": r"lat(itude?|itudine|itudo)?|breite(ngrad)?|breedte(graad)?|breddegrad|szerokosc|sirka|enlem"
    r"|leveysaste|intptlat|широта|纬度|緯度",
    "longitude": r"lon(g|gitude?|gitudine|gitudo)?|lng|lae?nge(ngrad)?|lengte(graad)?|lengdegrad|dlugosc|delka"
    r"|pituusaste|intptlong|boylam|долгота|经度|経度|經度",
    "x": r"x(coord(inate)?|pos)?|(coord|pos)x|east(ing)?|rechtswert",
    "y": r"y(coord(inate)?|pos)?|(coord|pos)y|north(ing)?|hochwert",
    "from": r"from|origin|source|src|start|von|origen|origem|depart",
    "to": r"to|destination|dest|dst|target|end|nach|destino|arrivee",
    "distance": r"dist(ance|ancia|anz|anza)?|length|(kilo)?met(re|er)s?|km|mi(les?)?|cost|weight|entfernung",
    "name": r"name|label|title|nom|nome|nombre|город|名称",
    "place": r"city|town|place|capital|location|stadt|ort|ville|ciudad|cidade|citta|城市",
    "number": r"id|no|nr|number|index|node|stop|order",
}


def split_words(heading: str) -> list[str]:
    """Return the words of `heading`, which may be in camel case, in lower case and without accents."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower().replace("ł", "l")
    return re.findall(r"[^\W\d_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))


@lru_cache(1000)
def list_meanings(heading: str) -> tuple[str, ...]:
    """Return the meaning of each known word in `heading`, such as ("latitude",) for "Latitude (deg)"."""
    return tuple(
        meaning
        for word in split_words(heading)
        for meaning, pattern in _HEADING_PATTERNS.items()
        if re.fullmatch(pattern, word)
    )


def classify_heading(heading: str) -> str | None:
    """Return the meaning of `heading` that comes first in `_HEADING_PATTERNS`, or None."""
    meanings = list_meanings(heading[:100])
    return next((meaning for meaning in _HEADING_PATTERNS if meaning in meanings), None)
