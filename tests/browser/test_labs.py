import re

from playwright.sync_api import expect

from app.operators.selection import SELECTIONS
from tests.browser.run_page import click_by_role


def get_panel(page, title):
    return page.locator(".panels section").filter(has=page.get_by_role("heading", name=title))


def get_chart(page):
    return page.locator(".lab-figure [role=img]")


def open_microscope(page, server, config, url_fragment):
    path = server.submit_run(config)
    server.wait_until_inactive(path)
    page.goto(f"{server.url}{path.removeprefix('/api')}/microscope#{url_fragment}")
    return path


def test_selection_lab_works_without_run(page, server):
    page.goto(f"{server.url}/runs")
    click_by_role(page, "Labs", "link")
    expect(page.locator(".panels section")).to_have_count(len(SELECTIONS.kinds) + 1)
    expect(get_panel(page, "Roulette")).to_contain_text("35.3%")
    click_by_role(page, "Late")
    expect(get_panel(page, "Roulette")).to_contain_text("12.0%")
    click_by_role(page, "1 to 10")
    expect(get_panel(page, "Boltzmann")).to_contain_text("15.1%")
    page.get_by_label("Boltzmann temperature slider").fill("20")  # Index 20 is the value 1.
    expect(get_panel(page, "Boltzmann")).to_contain_text("63.2%")
    assert page.evaluate("document.documentElement.scrollHeight") == 720

    page.get_by_label("Fitness values").fill("-1, 0, 1, ?")
    click_by_role(page, "Minimise")
    expect(get_panel(page, "Roulette")).to_contain_text("79.5% after +1.2")
    page.get_by_label("Fitness values").fill("1 two")
    expect(page.locator(".controls .error")).to_have_text("“two” is not a number.")

    click_by_role(page, "Late")
    page.keyboard.press("PageDown")
    expect(page.locator("evo-landscapes")).to_contain_text("8 to 10")
    click_by_role(page, "Takeover")
    expect(get_chart(page)).to_have_accessible_name(re.compile("Tournament: 4.*Uniform: over 30"))
    page.reload()
    expect(page.locator("evo-takeover-curves")).to_contain_text("take over")


def test_schema_lab_works_without_run(page, server, allowed_errors):
    page.goto(f"{server.url}/labs#tab=schema")
    schema_properties, pattern_input = (
        page.locator("evo-schema-editor dd"),
        page.get_by_label("Schema", exact=True),
    )
    expect(page.locator(".scope")).to_contain_text("The theorem applies")
    expect(page.locator(".caption")).to_contain_text("on the expected count")
    click_by_role(page, "Mean of 100")
    expect(page.locator(".caption")).to_contain_text("The mean of 100 runs")
    click_by_role(page, "One run")
    pattern_input.fill("1**0*1")
    expect(schema_properties).to_have_text(["3", "5", "217"])
    click_by_role(page, "Gene 9: free")
    expect(pattern_input).to_have_value("1**0*1***1")
    expect(schema_properties).to_have_text(["4", "9", "216"])

    allowed_errors.append("422")
    pattern_input.fill("1x")
    expect(page.locator(".lab-figure .error")).to_contain_text("got 'x'")
    pattern_input.fill("11")
    click_by_role(page, "Mean fitness")
    expect(get_chart(page)).to_have_accessible_name(re.compile(r"instances began at \d"))
    click_by_role(page, "Positional bias")
    expect(get_chart(page)).to_have_accessible_name(re.compile("One-point: 95% to 0%"))


def test_bandit_shows_result_after_last_pull(page, server):
    page.goto(f"{server.url}/labs#tab=schema&figure=bandit")
    caption = page.locator(".caption")
    expect(caption).to_contain_text("100 pulls left")
    page.keyboard.press("ArrowRight")
    expect(caption).to_contain_text("99 pulls left")
    for _ in range(10):
        click_by_role(page, "Pull left ten times")
    expect(caption).to_contain_text("You won")
    expect(page.locator(".machine p")).to_contain_text(["in 99 pulls. It pays", "in 1 pull. It pays"])
    expect(caption).to_contain_text(f"You won {page.locator('.coins .won').count()} coins")
    click_by_role(page, "New machine")
    expect(caption).to_contain_text("100 pulls left")


def test_labs_load_run_data(page, server):
    config = {"problem": {"kind": "royal_road"}, "preset": "textbook", "seed": 1, "stop": {"generations": 40}}
    path = open_microscope(page, server, config, "tab=selection&generation=7")
    for generation in (7, 8):
        fitness = server.get(f"{path}/generations/{generation}")["fitness"]
        expect(page.get_by_label("Fitness values")).to_have_value(" ".join(f"{value:g}" for value in fitness))
        expect(get_panel(page, "Roulette")).to_contain_text(
            f"{100 * fitness.count(max(fitness)) * max(fitness) / sum(fitness):.1f}%"
        )
        page.keyboard.press("]")

    click_by_role(page, "Schema lab", "tab")
    expect(page.locator(".scope")).to_contain_text("outside the theorem (selection: Sigma scaling)")
    genomes = server.get(f"{path}/generations/9")["genomes"]
    instances = sum(genes[:3] == [1, 1, 1] for genes in genomes)
    expect(page.locator(".sum span").first).to_have_text(f"{instances}in generation 9")


def test_slow_replay_renders_incrementally_with_progress(page, server):
    config = {"problem": {"kind": "onemax"}, "algorithm": {"population": 2000}, "stop": {"generations": 1000}}
    page.route(
        "**/schema?*first=0*",
        lambda route: route.continue_(url=route.request.url.replace("wait=0.3", "wait=0")),
    )
    page.route(re.compile(r"/schema\?.*first=[1-9]"), lambda _route: None)  # Held until unrouted.
    with page.expect_request(re.compile("first=[1-9]")):
        open_microscope(page, server, config, "tab=schema")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".caption")).to_contain_text(re.compile(r"of \d{1,3} steps"))
    page.unroute_all()
    expect(page.locator(".caption")).to_contain_text("of 1,000 steps")
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_non_binary_run_falls_back_to_example(page, server):
    open_microscope(page, server, {"problem": {"kind": "queens"}, "stop": {"generations": 1}}, "tab=schema")
    expect(page.locator(".controls")).to_contain_text("genes are not bits")
    expect(page.locator(".scope")).to_contain_text("The theorem applies")


def test_figure_renders_standalone(page, server):
    page.goto(f"{server.url}/labs#tab=schema&figure=bandit")
    page.evaluate("""async () => {
        const { SelectionProbabilities } = await import("/static/js/features/labs/selection-figures.js");
        const figure = new SelectionProbabilities();
        document.body.replaceChildren(figure);
        await figure.requestRender({ values: [3, 1, 2], selections: [{ kind: "roulette" }] });
    }""")
    expect(page.locator(".panels p")).to_have_text(["3 is the best", "50.0% to the best"])
