"""Time every preset, algorithm, GET route, page and Python call at a small and a large size. The worst come first.

    uv run python -m benchmarks.survey [--only presets algorithms routes pages python] [--rows 40]

Times are processor time, except the stalls of the server's event loop. Run it twice if the kernel cache is cold.
"""

import argparse

from benchmarks.harness import run_temporary_server
from benchmarks.survey import engine, python_calls, web
from benchmarks.survey.timing import Timing, print_worst

ENGINE_PARTS = {"presets": engine.measure_presets, "algorithms": engine.measure_algorithms}
WEB_PARTS = {"routes": web.measure_routes, "pages": web.measure_pages}


def main() -> None:
    names = [*ENGINE_PARTS, *WEB_PARTS, "python"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--rows", type=int, default=40)
    options = parser.parse_args()
    parts, timings = set(options.only), list[Timing]()
    for name in sorted(parts & ENGINE_PARTS.keys()):
        timings += ENGINE_PARTS[name]()
    if parts - ENGINE_PARTS.keys():
        with run_temporary_server(workers=1) as server:
            web_parts = [measure for name, measure in WEB_PARTS.items() if name in parts]
            cases = [web.create_resources(server, size) for size in web.SIZES if web_parts]
            for measure in web_parts:
                timings += measure(server, cases)
            if "python" in parts:
                timings += python_calls.measure_python_calls(server)
    print_worst(timings, options.rows)


if __name__ == "__main__":
    main()
