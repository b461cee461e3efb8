from typer.testing import CliRunner

from app.cli.main import cli


def test_options_without_command_default_to_serve():
    result = CliRunner().invoke(cli, ["--port", "eighty"])
    assert "Invalid value for '--port'" in result.output


def test_help_lists_commands():
    assert "rehearse" in CliRunner().invoke(cli, ["--help"]).output
