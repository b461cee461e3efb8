"""Class lists as typed, and as spreadsheets and learning platforms export them."""

import pytest

from app.accounts.class_list import read_class_list
from app.formats.text import FileParseError
from tests.support.paths import SHARED_DATA, requires_shared_data

NAMES = ["Student One", "Élève Two"]
EXPORTS = {
    "lines": "Student One\n\n  Élève   Two \n",
    "one column": "Name\nStudent One\nÉlève Two",
    "group": "Name,Group\nStudent One,A\nÉlève Two,B",
    "title": "Genetic algorithms, spring\n\nNo.;Full name;Group\n1;Student One;A\n2;Élève Two;B\n;;",
    "cells without heading": "Student\tOne\nÉlève\tTwo",
    "moodle": '"First name",Surname,"ID number","Email address"\nStudent,One,1,a@example.org\nÉlève,Two,,b@example.org',
    "blackboard": '"Last Name"\t"First Name"\t"Username"\n"One"\t"Student"\t"s1"\n"Two"\t"Élève"\t"s2"',
    "canvas": "Student,ID,Section,Quiz (1)\n,,,Manual Posting\n    Points Possible,,,10\n"
    'Student One,1,A,9\nÉlève Two,2,A,\n"Student, Test",3,A,',
    "german": "Matrikelnummer;Name;Vorname\n1;One;Student\n2;Two;Élève",
}


def read_names(text, encoding="utf-8", **options):
    return read_class_list(text.encode(encoding), options).problem["names"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_export_gives_only_the_names(text, encoding):
    assert read_names(text, encoding) == NAMES


@requires_shared_data
def test_sample_file_has_two_students():
    assert read_names((SHARED_DATA / "inputs/class-list.csv").read_text()) == ["Student One", "Student Two"]


@pytest.mark.parametrize(
    "text", ["One, Student\nTwo, Student", "Student", "Team 1\nTeam 2", "a@example.org\nb@example.org"]
)
def test_lines_without_heading_are_kept_whole(text):
    assert read_names(text) == text.split("\n")


def test_heading_alone_gives_no_names():
    assert read_names("Name,Group") == []


def test_unknown_heading_asks_for_the_column():
    text = "Opiskelija,Sähköposti\nStudent One,a@example.org\nÉlève Two,b@example.org"
    with pytest.raises(FileParseError, match="unclear which of 2 columns"):
        read_names(text)
    assert read_names(text, name="1") == NAMES


def test_unquoted_comma_in_a_name_is_rejected():
    with pytest.raises(FileParseError, match="Line 2: It has more cells than the heading"):
        read_names("Name,Group\nOne, Student,A")
