"""Conversion of GPX, KML and KMZ files to a `Table` of names, latitudes and longitudes."""

import io
import re
import zlib
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString
from zipfile import BadZipFile, ZipFile

from app.formats.cells import Cell
from app.formats.tables import Row, Table
from app.formats.text import FileParseError

_MAX_TAGS = 2_000_000
_GPX_LISTS = {"wpt": "Waypoints", "rtept": "Route points", "trkpt": "Track points"}


def is_xml(text: str) -> bool:
    return bool(re.match(r"\s*<(\?xml|!|(\w+:)?(gpx|kml)\b)", text))


def extract_kml(data: bytes) -> bytes | None:
    """Return the KML document in `data` if it is a KMZ archive, else None."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            return next((archive.read(n) for n in archive.namelist() if n.lower().endswith(".kml")), None)
    except BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error:
        return None


def read_waypoints(table: Table, text: str) -> None:
    """Fill `table` with the points in the GPX or KML document `text`."""
    root = _parse_xml(text)
    file_format = root.tag.rpartition("}")[2].upper()
    if file_format == "GPX":
        lists = {title: _read_gpx_points(root, tag) for tag, title in _GPX_LISTS.items()}
    elif file_format == "KML":
        lists = {"Placemarks": _read_kml_points(root, "Point"), "Paths": _read_kml_points(root, "LineString")}
    else:
        raise FileParseError(f"This XML is neither GPX nor KML: its root element is {root.tag[-40:]!r}")
    titles = [title for title, points in lists.items() if points]
    if not titles:
        raise FileParseError(f"This {file_format} file has no points")
    title = next((title for title in titles if len(lists[title]) > 2), titles[0])
    if len(titles) > 1:
        title = table.choose_value("list", "List", title, {title: title for title in titles})
    table.note, table.row_label = f"{file_format}, {title.lower()}.", "Point"
    table.rows = [Row(0, ["name", "latitude", "longitude"])]
    table.rows += [Row(line, cells) for line, cells in enumerate(lists[title], 1)]


def _parse_xml(text: str) -> ElementTree.Element:
    if "<!ENTITY" in text:  # Neither format uses entities, whose expansion can exhaust memory.
        raise FileParseError("XML with entity declarations is not supported")
    if text.count("<") > _MAX_TAGS:
        raise FileParseError(f"XML may hold at most {_MAX_TAGS:,} tags")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise FileParseError(f"This is not valid XML: {ErrorString(error.code)}", error.position[0]) from None


def _read_gpx_points(root: ElementTree.Element, tag: str) -> list[list[Cell]]:
    return [
        [point.findtext("{*}name", "").strip(), point.get("lat", "").strip(), point.get("lon", "").strip()]
        for point in root.iterfind(f".//{{*}}{tag}")
    ]


def _find_placemark_name(placemark: ElementTree.Element) -> str:
    """Return the name of `placemark`, or else its first attribute with letters, as GIS exports may have no name."""
    attributes = (element.text or "" for element in placemark.iterfind("{*}ExtendedData/*/{*}SimpleData"))
    texts = (text for text in attributes if any(map(str.isalpha, text)))
    return (placemark.findtext("{*}name") or next(texts, "")).strip()


def _read_kml_points(root: ElementTree.Element, geometry: str) -> list[list[Cell]]:
    points: list[list[Cell]] = []
    for placemark in root.iterfind(".//{*}Placemark"):
        name = _find_placemark_name(placemark) if geometry == "Point" else ""
        for parent in (placemark, *placemark.iterfind("{*}MultiGeometry")):
            for element in parent.iterfind(f"{{*}}{geometry}/{{*}}coordinates"):
                for position in re.sub(r",\s+", ",", element.text or "").split():
                    longitude, latitude, *_ = [*position.split(","), ""]
                    points.append([name, latitude, longitude])
    return points
