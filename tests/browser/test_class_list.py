"""Class lists on the tokens page."""

from playwright.sync_api import expect

DROP_FILE = """(text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "class.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_pasted_and_dropped_lists_show_their_names(page, server):
    page.goto(f"{server.url}/tokens")
    page.get_by_label("Names, one").fill("Name,Group\nStudent One,A\nStudent Two,B")
    expect(page.locator("#class-list li")).to_have_text(["Student One", "Student Two"])
    expect(page.get_by_role("button", name="Issue 2 tokens")).to_be_enabled()

    page.evaluate(DROP_FILE, "Surname;First name;Email\nOne;Student;a@example.org")
    expect(page.get_by_label("Names, one")).to_have_value("Student One")
    page.locator("#class-list select").first.select_option("3")
    page.locator("#class-list select").nth(1).select_option("none")
    expect(page.get_by_label("Names, one")).to_have_value("a@example.org")
    expect(page.get_by_role("button", name="Issue 1 token")).to_be_enabled()
