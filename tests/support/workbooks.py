"""Minimal XLSX workbooks."""

import io
import zipfile

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def build_zip(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def build_xlsx(sheets, hidden=()):
    """Build a workbook from the rows of each sheet, by name. `hidden` lists sheet names."""
    cells = {
        name: {f"{chr(65 + c)}{r}": value for r, row in enumerate(rows, 1) for c, value in enumerate(row)}
        for name, rows in sheets.items()
    }
    return build_zip(build_xlsx_members(cells, hidden))


def build_xlsx_members(sheets, hidden=()):
    """Build the members of a workbook from each sheet's values by cell address. Text after # is an error."""
    link = f'<Relationship Id="{{}}" Type="{_OFFICE}/{{}}" Target="{{}}"/>'
    members, links, entries = {}, "", ""
    for number, (name, cells) in enumerate(sheets.items(), 1):
        rows = "".join(f"<row>{_format_cell(address, value)}</row>" for address, value in cells.items())
        members[f"xl/worksheets/sheet{number}.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
        links += link.format(number, "worksheet", f"worksheets/sheet{number}.xml")
        state = "hidden" if name in hidden else "visible"
        entries += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="{number}"/>'
    return members | {
        "_rels/.rels": f"<Relationships>{link.format('a', 'officeDocument', 'xl/workbook.xml')}</Relationships>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/workbook.xml": f"<workbook><sheets>{entries}</sheets></workbook>",
    }


def _format_cell(address, value):
    cell_type = "n" if not isinstance(value, str) else "e" if value.startswith("#") else "str"
    return f'<c r="{address}" t="{cell_type}"><v>{value}</v></c>'
