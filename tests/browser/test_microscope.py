import re

import pytest
from playwright.sync_api import expect

from tests.support.server import wait_until

ROULETTE_CONFIG = {
    "problem": {"kind": "onemax", "length": 12},
    "algorithm": {
        "population": 20,
        "selection": {"kind": "roulette"},
        "crossover": {"kind": "one_point", "rate": 1},
        "mutation": {"per_child": 1},
    },
    "stop": {"generations": 50},
    "seed": 2,
}
REPRODUCTION_STAGES = "Fitness, Selection, Pairing, Crossover, Mutation, "
TSP_PROBLEM = {"kind": "tsp", "cities": 30}
WALKTHROUGH_CASES = {
    "long": (
        {"kind": "onemax", "length": 900},
        {"population": 30},
        REPRODUCTION_STAGES + "Evaluation, Survivor selection",
    ),
    "islands": (
        {"kind": "benchmark", "dimensions": 3},
        {"population": 12, "crossover": {"kind": "differential"}, "islands": {"count": 2, "interval": 1}},
        REPRODUCTION_STAGES + "Evaluation, Survivor selection, Migration",
    ),
    "sharing and crowding": (
        {"kind": "multimodal"},
        {"fitness_sharing": {}, "survival": {"kind": "crowding", "rule": "probabilistic"}},
        "Fitness, Fitness sharing, Selection, Pairing, Crossover, Mutation, Evaluation, Replacement, "
        "Survivor selection",
    ),
    "cellular": (
        {"kind": "onemax"},
        {"kind": "cellular"},
        "Fitness, Neighbourhood, Pairing, Crossover, Mutation, Evaluation, Replacement, Survivor selection",
    ),
    "tour": (
        TSP_PROBLEM,
        {"local_search": {"kind": "two_opt"}},
        REPRODUCTION_STAGES + "Local search, Evaluation, Survivor selection",
    ),
    "edge assembly": (
        TSP_PROBLEM,
        {"kind": "edge_assembly", "restarts": False},
        "Fitness, Selection, Pairing, Crossover, Evaluation, Survivor selection",
    ),
    "route exchange": (
        {"kind": "vrp", "customers": 20, "route_size": 4},
        {"kind": "route_memetic"},
        "Fitness, Selection, Pairing, Crossover, Local search, Evaluation, Survivor selection",
    ),
    "continued cooling": (
        {"kind": "vrp", "customers": 20, "route_size": 4},
        {"kind": "route_memetic", "local_search": {"moves": 100}},
        "Local search, Evaluation, Survivor selection",
    ),
    "one tour": (TSP_PROBLEM, {"kind": "local_search"}, "Local search"),
    "maze": (
        {"kind": "maze"},
        {"local_search": {"kind": "no_detours"}},
        REPRODUCTION_STAGES + "Local search, Evaluation, Survivor selection",
    ),
    "strategy": (
        {"kind": "word"},
        {"kind": "evolution_strategy"},
        REPRODUCTION_STAGES + "Evaluation, Survivor selection",
    ),
    "differential evolution": (
        {"kind": "benchmark"},
        {"kind": "differential_evolution"},
        "Fitness, Differential mutation, Binomial crossover, Evaluation, Survivor selection",
    ),
    "swarm": (
        {"kind": "benchmark", "dimensions": 1},
        {"kind": "particle_swarm"},
        "Fitness, Velocity, Position, Evaluation, Survivor selection",
    ),
    "cma_es": (
        {"kind": "benchmark", "dimensions": 30},
        {"kind": "cma_es"},
        "Fitness, Adaptation, Sampling, Evaluation",
    ),
    "umda": ({"kind": "onemax"}, {"kind": "umda"}, "Fitness, Estimation, Sampling, Evaluation"),
    "immigrants that learn": (
        {"kind": "onemax"},
        {"random_immigrants": {}, "local_search": {"kind": "hill_climb", "inheritance": "baldwinian"}},
        REPRODUCTION_STAGES + "Immigration, Learning, Evaluation, Survivor selection",
    ),
    "climber": ({"kind": "word"}, {"kind": "annealing"}, "Trials"),
    "catastrophe": (
        {"kind": "onemax"},
        {"crossover": {"kind": "none"}, "mutation": {"kind": "none"}, "catastrophe": {"stall": 1}},
        "Fitness, New individuals, Survivor selection",
    ),
}


@pytest.fixture
def stage_description(page):
    page.emulate_media(reduced_motion="reduce")
    return page.locator(".sentence")


def wait_for_stage(page, stage):
    page.wait_for_selector(f"evo-walkthrough[data-stage={stage}][data-still]:not([aria-busy])")


def test_walkthrough_describes_recorded_plan_and_advances_run(page, server, stage_description):
    path = server.submit_run(ROULETTE_CONFIG | {"pace": 0.01})
    server.wait_for_generation(path, 0)
    page.goto(server.url + path.removeprefix("/api"))
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press("m")
    expect(stage_description).to_contain_text("The run begins with 20 individuals")
    assert server.get(path)["status"] == "paused"

    page.keyboard.press("ArrowRight")
    wait_for_stage(page, "fitness")
    expect(page).to_have_url(re.compile("generation=1"))
    trace = server.get(f"{path}/generations/1/explanation")
    # The default focus is the first child that differs from both parents, which here is not child 0.
    parent_genomes = {individual["index"]: individual.get("genome") for individual in trace["adults"]}
    is_novel = [
        all(individual["crossed"] != parent_genomes[parent_index] for parent_index in individual["parents"])
        for individual in trace["children"]
    ]
    child_index = is_novel.index(True)
    assert child_index
    child, survivors = trace["children"][child_index], trace["survivors"]
    (first_parent, second_parent), plan = child["parents"], child["plan"]
    [cut], [flip] = plan["crossover"]["cuts"], plan["mutation"]["positions"]
    for expected_text in (
        f"stops at {plan['selection'][0]['spins']:.1%}, in the slice of #{first_parent},",
        f"the cut falls after gene {cut}.",
        f"keeps {cut} gene{'s' * (cut > 1)} of #{first_parent} and takes {12 - cut} from #{second_parent}",
        f"gene {flip + 1} flips from {child['crossed'][flip]} to {child['genome'][flip]}",
        f"Child {child_index + 1} scores {sum(child['genome'])} ones",
        f"Generation 1 is made of {sum('child' in individual for individual in survivors)} of the 20 children",
    ):
        page.keyboard.press("PageDown")
        expect(stage_description).to_contain_text(expected_text)

    page.get_by_role("button", name="Next generation").click()
    expect(stage_description).to_contain_text("individuals in generation 1")
    page.keyboard.press("ArrowLeft")
    expect(stage_description).to_contain_text("Generation 1 is made of")
    page.keyboard.press("ArrowLeft")
    for index in range(child_index + 1, 10):  # Continues onto the second page.
        page.keyboard.press("ArrowDown")
        expect(stage_description).to_contain_text(
            f"Child {index + 1} scores {trace['children'][index]['text']}"
        )


@pytest.mark.parametrize("name", WALKTHROUGH_CASES)
def test_every_stage_is_rendered_and_described(page, server, stage_description, name):
    problem, algorithm, titles = WALKTHROUGH_CASES[name]
    path = server.submit_run(
        {"problem": problem, "algorithm": algorithm, "seed": 1, "stop": {"generations": 2}}
    )
    server.wait_until_inactive(path)
    page.goto(f"{server.url}{path.removeprefix('/api')}/microscope")
    stages = page.locator(".stages button")
    expect(stages).to_have_text(titles.split(", "))
    snapshots = set()
    for stage in stages.all():
        stage.click()
        wait_for_stage(page, stage.get_attribute("name"))
        assert re.search(r"\d", stage_description.inner_text())
        assert not re.search("undefined|NaN|null|–", stage_description.inner_text())
        snapshots.add(page.locator(".board > canvas").evaluate("canvas => canvas.toDataURL()"))
    assert len(snapshots) == stages.count()


@pytest.fixture
def read_manual_offspring(page, server, stage_description):
    page.goto(f"{server.url}/by-hand")
    wait_for_stage(page, "fitness")

    def read_offspring():
        return page.evaluate("""() => {
          const { trace } = document.querySelector("evo-walkthrough");
          const formatGenome = (genome) => genome.map((gene) => trace.formatGene(gene)).join(" ");
          return trace.children.map((child) => `${formatGenome(child.genome)}: ${child.text}`);
        }""")

    return read_offspring


def test_worked_examples_match_expected_values(page, stage_description, read_manual_offspring):
    assert read_manual_offspring() == ["1 0 1 1: 0.00", "0 0 0 1: 92.07", "1 0 1 1: 0.00", "1 0 0 0: 99.47"]
    page.get_by_role("button", name="Equation").click()
    expect(stage_description).to_contain_text(
        "scores 84. Of 5 individuals, the best (lowest) scores 24, and the mean is 59."
    )
    assert read_manual_offspring() == [
        "13 28 15 3: 96",
        "9 13 2 4: 27",
        "13 5 7 2: 22",
        "14 13 5 2: 33",
        "13 5 5 2: 16",
    ]
    for example, genomes in {
        "Order crossover": "382456719 347826591",
        "Fill after the last gene": "173482659 943817562",
        "Fill from the cut": "03241 10243",
        "Fill from the start": "03124 10324",
        "Broken tours": "12321 54345",
    }.items():
        page.get_by_role("button", name=example).click()
        wait_until(
            lambda genomes=genomes: (
                " ".join(individual.split(":")[0].replace(" ", "") for individual in read_manual_offspring())
                == genomes
            )
        )
    expect(stage_description).to_contain_text(
        "It is broken: it has 1 and 2 more than once, and lacks 4 and 5."
    )


def test_manual_input_is_applied_by_operators(page, stage_description, read_manual_offspring, allowed_errors):
    allowed_errors.append("422")
    page.get_by_role("textbox", name="Cuts").fill("9, 3")
    expect(page.get_by_role("alert")).to_have_text("cuts must be an integer from 1 to 3, got 9")
    page.get_by_role("textbox", name="Cuts").fill("1, -")
    page.get_by_role("textbox", name="Mutations").fill("1 2")
    wait_until(
        lambda: (
            [individual[:7] for individual in read_manual_offspring()]
            == ["1 1 1 1", "0 0 0 1", "1 0 1 0", "1 0 0 1"]
        )
    )

    page.locator(".stages button[name=mutation]").click()
    wait_for_stage(page, "mutation")
    board = page.locator(".board > canvas")
    size = board.bounding_box()
    board.click(position={"x": size["width"] * 0.72, "y": size["height"] * 0.56})
    expect(page.get_by_role("textbox", name="Mutations")).to_have_value(re.compile(r"1 2, 3 \d"))
    expect(stage_description).to_contain_text("Mutation changes 2 of the 4 children")

    page.reload()
    expect(stage_description).to_contain_text("Mutation changes 2 of the 4 children")
    offspring_text = "\n".join(individual[:7].replace(" ", "") for individual in read_manual_offspring())
    page.keyboard.press("End")
    page.get_by_role("button", name="Next generation").click()
    expect(page.get_by_role("textbox", name="Population")).to_have_value(offspring_text)


def test_steady_state_pages_through_every_adult(page, server, stage_description):
    algorithm = {"population": 20, "survival": {"kind": "steady_state"}}
    path = server.submit_run(
        {"problem": {"kind": "onemax"}, "algorithm": algorithm, "stop": {"generations": 2}}
    )
    server.wait_until_inactive(path)
    page.goto(f"{server.url}{path.removeprefix('/api')}/microscope")
    wait_for_stage(page, "fitness")
    for index in range(int(re.match(r"#(\d+)", stage_description.inner_text())[1]) + 1, 20):
        page.get_by_role("button", name="Next individual").click()
        expect(stage_description).to_contain_text(f"#{index} scores")
