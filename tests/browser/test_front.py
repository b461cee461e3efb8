"""The picture and the microscope of a multi-objective run."""

import re

import pytest
from playwright.sync_api import expect

TOUR_CONFIG = {
    "problem": {"kind": "multiobjective_tour", "cities": 12},
    "algorithm": {"population": 20},
    "stop": {"generations": 5},
    "seed": 1,
}
# The first member of the front is leftmost, so a sweep from the left reaches it first.
FIND_FIRST_POINT_SCRIPT = """() => {
    const { view } = document.querySelector("evo-stage");
    const { data, width, height } = view.context.getImageData(0, 0, view.canvas.width, view.canvas.height);
    const color = view.colors.best.match(/\\d+/g).map(Number);
    const { left, top } = view.canvas.getBoundingClientRect();
    for (let x = 0; x < width; x++)
        for (let y = Math.ceil(view.em * 2.2); y < height; y++)
            if ([...color, 255].every((channel, index) => data[4 * (y * width + x) + index] === channel))
                return [left + x, top + y];
}"""


@pytest.mark.parametrize("is_offline", [False, True])
def test_click_shows_that_solution(page, server, tmp_path, is_offline):
    server.wait_until_inactive(path := server.submit_run(TOUR_CONFIG))
    front = server.get(f"{path}/front")
    page.emulate_media(reduced_motion="reduce")
    if is_offline:
        (file := tmp_path / "front.html").write_bytes(server.client.get(f"{path}/replay.html").content)
        page.goto(file.as_uri())
        expect(page.locator("[data-readout=generation] .value")).to_have_text("0")
        page.keyboard.press("End")
    else:
        page.goto(server.url + path.removeprefix("/api"))
    picture = page.locator("evo-stage").get_by_role("img")
    expect(picture).to_have_accessible_name(re.compile(f"Generation 5: {len(front['indices'])} of 20"))
    page.mouse.click(*page.wait_for_function(FIND_FIRST_POINT_SCRIPT).json_value())
    page.wait_for_function(
        "tour => String(document.querySelector('evo-stage').view.panel.view.frame.picture.tour) === String(tour)",
        arg=front["genomes"][0],
    )
    expect(picture).to_have_accessible_name(re.compile(r"#\d+ of generation 5"))
    if not is_offline:
        page.get_by_role("button", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Pareto front (.csv)").click()
        assert len(download.value.path().read_text().splitlines()) == 1 + len(front["indices"])


@pytest.mark.parametrize(
    ("kind", "objectives", "sentences"),
    [
        (
            "nsga2",
            2,
            {
                "Fronts": "Of 24 parents and offspring",
                "Crowding": "front",
                "Survivor selection": "is made of",
            },
        ),
        ("nsga3", 3, {"Selection": "feasible entrants tie", "Niching": "nearest to reference direction"}),
        ("moead", 4, {"Selection": "subproblem", "Replacement": "of the 12 subproblems"}),
    ],
)
def test_microscope_explains_survival(page, server, kind, objectives, sentences):
    problem = {"kind": "multiobjective", "name": "dtlz2", "objectives": objectives}
    path = server.submit_run(
        TOUR_CONFIG | {"problem": problem, "algorithm": {"kind": kind, "population": 12}}
    )
    server.wait_until_inactive(path)
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{server.url}{path.removeprefix('/api')}/microscope")
    walkthrough = page.locator("evo-walkthrough")
    for title, sentence in sentences.items():
        walkthrough.get_by_role("button", name=title, exact=True).click()
        expect(walkthrough.get_by_role("status")).to_contain_text(sentence)
        expect(walkthrough).to_have_attribute("data-still", "")
