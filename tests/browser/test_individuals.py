from playwright.sync_api import expect

CONFIG = {"problem": {"kind": "onemax", "length": 30}, "algorithm": {"population": 120}, "seed": 3}


def test_sort_select_and_navigate_ancestry(page, server):
    path = server.submit_run(CONFIG | {"stop": {"generations": 12}})
    server.wait_until_inactive(path)
    page.goto(f"{server.url}{path.removeprefix('/api')}/microscope#tab=individuals")
    table = server.get(f"{path}/generations/12?sort=value")
    name, rows = page.locator(".portrait h2"), page.locator("evo-population tbody tr")
    expect(name).to_have_text(f"Individual #{table['indices'][0]}: {table['values'][0]:g} ones")
    page.get_by_role("button", name="Later rows").click()
    expect(rows).to_have_count(20)
    page.get_by_role("button", name="Copies").click()
    expect(rows.first.locator(".copies")).to_have_text(str(max(table["copies"])))
    page.get_by_role("button", name="Each genome once").click()
    expect(page.locator("evo-population footer")).to_contain_text(str(len(set(map(tuple, table["genomes"])))))

    index = rows.nth(3).get_attribute("data-index")
    rows.nth(3).click()
    ancestry = server.get(f"{path}/generations/12/individuals/{index}/ancestry")
    expect(name).to_contain_text(f"#{index}:")
    expect(page.locator("evo-individuals")).to_have_attribute("aria-busy", "false")
    assert sum(map(int, page.locator(".sources b").all_text_contents())) == 30
    lineage_count = server.get(f"{path}/generations/12/lines")["alive"][-1]
    expect(page.locator(".lines header")).to_contain_text(
        f"{lineage_count} of 120" if lineage_count > 1 else "only that of"
    )
    source = ancestry["sources"][ancestry["genes"][0]]
    page.locator(".genes .canvas").hover(position={"x": 2, "y": 5})
    expect(page.locator(".genes header")).to_contain_text(
        f"#{source['index']} of generation {source['generation']}"
    )
    assert page.evaluate("document.documentElement.scrollHeight") == 720

    parent = ancestry["family"][1]["members"][0]
    page.locator('.tree [data-rank="1"]').first.click()
    expect(name).to_have_text(f"Individual #{parent['index']}: {parent['value']:g} ones")
    page.reload()
    expect(name).to_contain_text(f"#{parent['index']}:")
    expect(page.get_by_role("spinbutton", name="Generation")).to_have_value("11")
