"""Keeping views, ordering them into a lesson, and presenting it to a guest."""

from playwright.sync_api import expect

from tests.dashboard.clinic import IDS, make_clinic
from tests.dashboard.visiting import guest_link

MARKUP = "<img src=x onerror=alert(1)> thin lip"


def keep(page, name, note, **view):
    page.wait_for_selector("#atlas[aria-busy=false]")
    page.evaluate("view => faceatlas.store.set(view)", view)
    page.get_by_role("button", name="Keep view").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_label("Note").fill(note)
    dialog.get_by_role("button", name="Keep", exact=True).click()
    expect(dialog).to_have_count(0)


def shows(page, /, **view):
    page.wait_for_function(
        "view => Object.keys(view).every(f => faceatlas.store.state[f] === view[f])", arg=view
    )


def test_a_lesson_is_kept_ordered_presented_and_followed(serve, visit, serious_findings, tmp_path):
    link, small = serve(make_clinic(tmp_path)), {"viewport": {"width": 1000, "height": 600}}
    teacher = visit(link, **small)
    keep(teacher, "One person", f"This is {IDS[2]}.", pick=f"subject:{IDS[2]}")
    keep(teacher, "A cluster", MARKUP, pick="cluster:2", camera="-90,0,1,0,0,0")
    teacher.get_by_role("button", name="Teach").click()
    teacher.get_by_label("Move A cluster up").click()
    expect(teacher.locator("#teach ol .plain")).to_have_text(["1. A cluster", "2. One person"])
    teacher.get_by_label("Edit A cluster").click()
    teacher.get_by_role("dialog").get_by_label("Name").fill("Profile")
    teacher.keyboard.press("Enter")
    expect(teacher.locator("#teach ol .plain")).to_have_text(["1. Profile", "2. One person"])
    assert not serious_findings(teacher)

    guest = visit(guest_link(link, {"page": "teach"}, lessons=True), ignore_https_errors=True, **small)
    bar = guest.locator("#lectern")
    teacher.get_by_role("button", name="Present", exact=True).click()
    expect(bar).to_contain_text("The teacher is presenting")
    shows(guest, page="teach", pick="mean")
    bar.get_by_role("button", name="Follow").click()
    shows(guest, page="atlas", pick="cluster:2", camera="-90,0,1,0,0,0")
    expect(bar).to_contain_text(MARKUP)

    teacher.keyboard.press("PageDown")
    expect(bar).to_contain_text("This is Face ")
    expect(guest.locator("#selection h2")).to_contain_text("Face ")
    # The face turns for followers before the teacher lets go of it.
    teacher.locator("#viewer .stage").hover()
    teacher.mouse.down()
    teacher.mouse.move(400, 200)
    guest.wait_for_function("() => faceatlas.store.state.camera !== ''")
    teacher.mouse.up()
    teacher.get_by_role("button", name="Stop presenting").click()
    expect(bar).to_be_hidden()

    before = teacher.evaluate("faceatlas.store.state")
    guest.get_by_role("button", name="Teach").click()
    guest.get_by_role("button", name="Start").click()
    shows(guest, pick="cluster:2")
    guest.get_by_label("Next view").click()
    expect(bar).to_contain_text("2 of 2")
    assert teacher.evaluate("faceatlas.store.state") == before
