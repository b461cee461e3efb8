"""`evoscope key`."""

from concurrent.futures import ThreadPoolExecutor

from typer.testing import CliRunner

from app.cli.main import cli
from app.storage.key_file import read_key, read_or_create_key


def invoke_key_command(*options, **variables):
    return CliRunner().invoke(cli, ["key", *map(str, options)], env={"EVOSCOPE_KEY": None} | variables)


def test_prints_only_the_key_of_running_server(server):
    assert invoke_key_command("--data", server.data_directory).output == f"{server.key}\n"
    assert invoke_key_command(EVOSCOPE_DATA=str(server.data_directory)).output == f"{server.key}\n"


def test_variable_overrides_key_file_unless_data_is_given(server):
    assert (
        invoke_key_command(EVOSCOPE_DATA=str(server.data_directory), EVOSCOPE_KEY="chosen").stdout
        == "chosen\n"
    )
    assert (
        invoke_key_command("--data", server.data_directory, EVOSCOPE_KEY="chosen").stdout == f"{server.key}\n"
    )


def test_generates_missing_key_and_reports_it(tmp_path):
    result = invoke_key_command("--data", tmp_path / "new")
    assert result.stdout == f"{read_key(tmp_path / 'new')}\n"
    assert "had no key" in result.stderr


def test_unreadable_key_file_is_an_error(tmp_path):
    (tmp_path / "key").write_text("secret", encoding="utf-16")
    result = invoke_key_command("--data", tmp_path)
    assert (result.exit_code, result.stdout, "not UTF-8" in result.stderr) == (1, "", True)


def test_concurrent_creation_yields_one_key(tmp_path):
    with ThreadPoolExecutor(8) as executor:
        assert set(executor.map(read_or_create_key, [tmp_path] * 8)) == {read_key(tmp_path)}
