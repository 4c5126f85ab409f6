"""The Photos page."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from analysis.photos.portrait import Camera, portrait
from analysis.reconstruction.estimate import read_estimate
from analysis.template.faces import face_surfaces
from tests.browser.pages import drop, press, shows
from tests.study.synthetic import weights

FEW = '&where={"age":["38.."]}'


def settled(page):
    page.wait_for_selector(".photos[aria-busy=false] canvas")


def plate(page, at):
    """A coarse copy of one of the pictures."""
    return np.array(
        page.evaluate(
            """at => {
                const pen = new OffscreenCanvas(32, 40).getContext("2d");
                pen.drawImage(document.querySelectorAll(".plates canvas")[at], 0, 0, 32, 40);
                return [...pen.getImageData(0, 0, 32, 40).data];
            }""",
            at,
        )
    )


def test_the_demos_pictures_are_warped_averaged_and_rebuilt(visit, demo_link, serious_findings):
    page = visit(f"{demo_link}&page=photos{FEW}")
    for section, slider, ends in (("Warp", 0, (0, 1)), ("Caricature", 0, (1, 3)), ("Eigenfaces", 0, (1, 15))):
        press(page, section)
        expect(page.get_by_role("button", name=section, exact=True).last).to_have_attribute(
            "aria-pressed", "true"
        )
        settled(page)
        seen = []
        for end in ends:
            page.locator("#photos input[type=range]").nth(slider).fill(str(end))
            page.wait_for_timeout(400)
            seen.append([plate(page, at) for at in range(page.locator(".plates canvas").count())])
        assert np.abs(np.subtract(*seen)).max() > 10, section
        expect(page.locator("#photos aside")).to_contain_text("ynthetic")
        assert not serious_findings(page)
    press(page, "Average")
    settled(page)
    page.get_by_label("Next face").click()
    page.wait_for_function("() => faceatlas.store.state.pick.startsWith('subject:')")
    settled(page)
    assert not serious_findings(page)
    press(page, "Independent shapes")
    shows(page, "IC6")
    assert not serious_findings(page)


def test_photographs_become_a_3d_face_in_the_atlas(visit, serve, tmp_path, serious_findings):
    face = face_surfaces(weights(1))[0].astype(float)
    for yaw in (-30, 0, 30):
        Image.fromarray(portrait(face, Camera(yaw=yaw))).save(tmp_path / f"turned {yaw}.jpg")
    page = visit(serve("demo") + "&page=photos&section=solid")
    drop(page, *tmp_path.glob("*.jpg"))
    shows(page, "Estimated from photographs")
    expect(page.locator(".fits img")).to_have_count(3)
    assert not serious_findings(page)
    press(page, "Place in the atlas")
    shows(page, "From photographs (new, estimated)")
    expect(page.locator("#notes")).to_contain_text("size of these faces is unknown")
    expect(page.locator("#notes")).not_to_contain_text(" mm)")

    page.go_back()
    page.get_by_label("in mm").fill("61")
    page.get_by_label("Age in years").fill("22")
    expect(page.get_by_text("Save as PLY")).to_have_attribute(
        "href", "/api/solid/file?known=pupil-pupil&mm=61"
    )
    with page.expect_download() as download:
        page.get_by_text("Save as PLY").click()
    download.value.save_as(tmp_path / "face.ply")
    assert read_estimate(tmp_path / "face.ply").length("pupil-pupil") == pytest.approx(61, abs=0.01)
    press(page, "Place in the atlas")
    expect(page.locator("#notes")).to_contain_text("Mouth width")
    assert not serious_findings(page)
    press(page, "Printable report")
    expect(page.locator("#report article")).to_contain_text("Estimated from photographs, not measured")
    expect(page.locator("#report article")).not_to_contain_text("Synthetic: generated faces")
