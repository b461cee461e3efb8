import re

from tests.support.paths import read_manual_page


def test_reference_examples_run(capsys):
    exec(
        "\n".join(re.findall(r"```python\n(.*?)```", read_manual_page("reference/python.md"), re.DOTALL)), {}
    )
    result_line, verdict, *_ = capsys.readouterr().out.splitlines()
    assert float(result_line.removesuffix(" generations")) < 0.1
    assert verdict == "Mine beats Guessing."
