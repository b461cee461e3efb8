import base64
import csv

from playwright.sync_api import expect

from tests.support.server import wait_until

NAME = '</script><img src=x onerror="alert(1)"> & <!-- "co"'
RUN_CONFIG = {
    "problem": {"kind": "onemax", "length": 300},
    "algorithm": {"population": 10},
    "seed": 1,
    "name": NAME,
}
HAS_PIXELS_SCRIPT = (
    "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
)


def download_export(run_page, item, directory):
    run_page.click_button("Export")
    with run_page.page.expect_download() as download:
        run_page.page.get_by_role("button", name=item).click()
    download.value.save_as(file := directory / download.value.suggested_filename)
    return file


def test_shared_link_plays_in_cross_origin_frame_until_revoked(
    run_page, page, server, tmp_path, external_site_url, allowed_errors
):
    allowed_errors += ["status of 401", "status of 404", "frame-ancestors"]
    path = run_page.open_run(RUN_CONFIG | {"paused": True})
    for name in ("Export", "Read-only link…", "Make a link"):
        run_page.click_button(name)
    embed_html = page.get_by_label("For a course page").input_value()
    (tmp_path / "index.html").write_text(f'{embed_html}<iframe id="other" src="{page.url}"></iframe>')

    external_page = page.context.new_page()
    external_page.goto(external_site_url)
    frame = external_page.get_by_title(NAME).content_frame
    generation = frame.locator("[data-readout=generation] .value")
    expect(frame.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(external_page.locator("#other").content_frame.locator(".brand")).to_have_count(0)
    for _ in range(2):
        server.request_json("POST", f"{path}/step")
    expect(generation).to_have_text("2")
    expect(frame.get_by_role("button", name="Restart")).to_have_count(0)

    server.request_json("POST", f"{path}/cancel")
    frame.get_by_role("button", name="One generation back").click()
    expect(generation).to_have_text("1")
    run_page.click_button("Revoke")
    expect(frame.get_by_text("This link is no longer open")).to_be_visible()
    expect(frame.locator("canvas")).to_have_count(0)


def test_exported_page_replays_offline_and_escapes_text(run_page, page, tmp_path):
    run_page.open_run(RUN_CONFIG | {"stop": {"generations": 450}})
    run_page.expect_status("Finished")
    best = page.locator("[data-readout=best] .value")
    final = best.text_content()
    file = download_export(run_page, "Replay that works offline", tmp_path)

    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(page.get_by_text("shows 400 of its 451 generations")).to_be_visible()
    expect(run_page.generation).to_have_text("0")
    for canvas in (run_page.view_canvas, run_page.curve_canvas):
        wait_until(lambda canvas=canvas: canvas.evaluate(HAS_PIXELS_SCRIPT))
    page.keyboard.press("PageDown")
    expect(run_page.generation).to_have_text("1")
    page.keyboard.press("Space")
    run_page.wait_for_generation(5)
    page.keyboard.press("End")
    expect(best).to_have_text(final)


def test_exported_page_bundles_all_view_modules(page, server, tmp_path):
    path = server.submit_run({"problem": {"kind": "maze"}, "paused": True})
    (file := tmp_path / "maze.html").write_bytes(server.client.get(f"{path}/replay.html").content)
    page.goto(file.as_uri())
    wait_until(lambda: page.locator("evo-stage canvas").first.evaluate(HAS_PIXELS_SCRIPT))


def test_exported_video_is_playable(run_page, page, tmp_path):
    run_page.open_run(RUN_CONFIG | {"stop": {"generations": 4}})
    run_page.expect_status("Finished")
    width = run_page.view_canvas.bounding_box()["width"]
    video = download_export(run_page, "Video", tmp_path)
    expect(run_page.generation).to_have_text("4")
    page.goto("about:blank")
    playback_result = page.evaluate(
        """source => new Promise((resolve, reject) => {
            const video = Object.assign(document.createElement("video"), { src: source, muted: true, onerror: reject });
            video.onended = () => resolve([video.videoWidth, video.currentTime]);
            video.play();
        })""",
        f"data:video/{video.suffix[1:]};base64,{base64.b64encode(video.read_bytes()).decode()}",
    )
    assert abs(playback_result[0] - width) <= 2
    assert playback_result[1] > 0


def test_run_is_exported_and_imported(run_page, page, server, tmp_path, allowed_errors):
    allowed_errors.append("status of 422")
    path = run_page.open_run(RUN_CONFIG | {"stop": {"generations": 12}})
    run_page.expect_status("Finished")
    file = download_export(run_page, "Run for another Evoscope", tmp_path)
    page.goto(f"{server.url}/runs")
    page.locator("#file").set_input_files({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"notes"})
    expect(page.get_by_role("alert")).to_contain_text("notes.txt: This is not a run")
    page.locator("#file").set_input_files(file)
    expect(run_page.generation).to_have_text("12")
    assert run_page.path != path


def test_host_issues_limits_and_revokes_tokens(page, server, tmp_path, allowed_errors):
    allowed_errors.append("status of 401")
    page.goto(f"{server.url}/tokens")
    page.get_by_label("Names, one").fill('First name\tSurname\nÉlève\tUn\n\n=1+1\n"Two", <b>Student</b>\n')
    page.get_by_label("Hours of computing").first.fill("2")
    page.get_by_role("button", name="Issue 3 tokens").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == ["Élève Un", "'=1+1", "Two, <b>Student</b>"]

    page.get_by_label("Select Élève Un").check()
    page.get_by_role("button", name="Change quota").click()
    page.get_by_role("dialog").get_by_label("Runs at once").fill("7")
    expect(page.get_by_role("dialog").get_by_label("Storage in MB")).to_have_value("500")
    page.get_by_role("dialog").get_by_label("Storage in MB").fill("8.2")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text("0 kB of 8.2 MB")).to_have_count(1)
    page.get_by_label("Select =1+1").check()
    page.get_by_role("button", name="Revoke").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_label("Select =1+1")).to_have_count(0)
    page.goto(rows[1]["link"])
    expect(page.get_by_role("alert")).to_contain_text("nor a valid token")

    server.client.post("/api/runs", json=RUN_CONFIG, headers={"Authorization": f"Bearer {rows[0]['token']}"})
    page.goto(rows[0]["link"])
    expect(page).to_have_url(f"{server.url}/")
    page.get_by_role("button", name="Menu").click()
    expect(page.locator("#menu")).to_contain_text("Signed in as Élève Un")
    expect(page.locator("#menu")).to_contain_text("of 2.0 h of computing used 7 runs at once")
    expect(page.locator("#menu")).to_contain_text("of 8.2 MB of storage used")
    expect(page.get_by_role("link", name="Tokens")).to_have_count(0)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Key or token")).to_be_visible()

    server.sign_in(page)
    page.goto(f"{server.url}/runs")
    page.get_by_label("Owner").select_option(label="Élève Un")
    expect(page.locator("td.owner")).to_have_text(["Élève Un"])


def test_menu_is_disabled_until_its_script_loads_and_then_shows_quota(page, server):
    (holder,) = server.request_json("POST", "/api/tokens", {"names": ["Slow network"]})["items"]
    page.goto(f"{server.url}/sign-in#key={holder['token']}")
    page.wait_for_url(f"{server.url}/")
    pending_routes = []
    page.route("**/pages/site.js*", lambda route: pending_routes.append(route))
    page.goto(f"{server.url}/runs", wait_until="commit")
    expect(page.get_by_role("button", name="Menu")).to_be_disabled()
    wait_until(
        lambda: page.evaluate("1") and pending_routes
    )  # Playwright dispatches routes during its calls.
    pending_routes[0].continue_()
    page.get_by_role("button", name="Menu").click()
    expect(page.locator("#quota")).to_contain_text("of computing used")
