"""Converts a lesson's LaTeX to MathML, which browsers display with no script."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

# \href, \style and \class would add other attributes, with values from the lesson.
_ALLOWED_ATTRIBUTE_PATTERN = re.compile(
    r"accent(under)?|(column|row)(align|lines|spacing)|depth|display(style)?|fence|form|height|largeop|linebreak"
    r"|linethickness|[lr]space|math(background|color|size|variant)|(max|min)size|movablelimits|notation"
    r"|scriptlevel|separator|stretchy|symmetric|voffset|width"
)


def convert_latex(latex: str, *, is_block: bool) -> str:
    """Return the `<math>` element of `latex`, on its own line if `is_block`. Raise `ValueError` if it is invalid."""
    latex = latex.replace("{aligned}", "{split}")  # The library knows only the second name.
    try:
        # The library's own serialiser unescapes its output, which would turn \text{<b>} into markup.
        root = convert_to_element(latex, display="block" if is_block else "inline")
    except Exception as error:  # The library's errors have no common base class.
        raise ValueError("check its braces, arguments, subscripts and superscripts") from error
    for element in root.iter():
        if element.tag == "mi" and re.fullmatch(r"\\[a-zA-Z]+", element.text or ""):
            raise ValueError(f"{element.text} is not a known command")
        if element.tag == "mi" and element.text == "&":
            raise ValueError("& belongs in an environment such as aligned, cases or matrix")
        if element.tag == "mfrac" and len(element) != 2:
            raise ValueError("a fraction needs two arguments")
        element.text = element.text and html.unescape(element.text)
        element.attrib = {
            name: value
            for name, value in element.attrib.items()
            if _ALLOWED_ATTRIBUTE_PATTERN.fullmatch(name)
        }
    return tostring(root, encoding="unicode", method="html")
