"""The atlas page as a user works it, and what it then has on its stage."""

import numpy as np
from playwright.sync_api import expect

PLACE = """([x, y]) => {
  const plot = document.querySelector(".scatter .flat"), { left, top } = plot.getBoundingClientRect();
  const { xaxis, yaxis } = plot._fullLayout;
  return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y)];
}"""


class Driver:
    def __init__(self, page):
        self.page = page
        self.stage = page.locator(".stage")
        self.ready()
        self._first = self.state

    @property
    def state(self):
        return self.page.evaluate("faceatlas.store.state")

    @property
    def camera(self):
        return self.page.evaluate("faceatlas.stage.orbit.camera.matrixWorld.toArray()")

    def ready(self):
        self.page.wait_for_selector("#atlas[aria-busy=false]")

    def go(self, **fields):
        self.page.evaluate("fields => faceatlas.store.set(fields)", fields)
        self.ready()

    def reset(self):
        self.page.mouse.move(0, 0)
        self.page.evaluate("document.activeElement.blur(), document.querySelector('.left').scrollTo(0, 0)")
        self.go(**self._first)
        return self

    def press(self, name):
        self.page.locator("#atlas").get_by_role("button", name=name, exact=True).first.click()
        self.ready()

    def choose(self, label, option):
        self.page.locator("#atlas").get_by_label(label, exact=True).select_option(label=option)
        self.ready()

    def unfold(self, title):
        summary = self.page.locator("#atlas summary", has_text=title)
        if not summary.evaluate("summary => summary.parentElement.open"):
            summary.click()

    def slide(self, label, value):
        self.page.get_by_role("slider", name=label).fill(str(value))

    def shows(self, words):
        self.page.wait_for_function("words => faceatlas.stage.element.ariaLabel?.includes(words)", arg=words)

    def place(self, x, y):
        """The pixel at these SDs on the scatter."""
        return self.page.evaluate(PLACE, [float(x), float(y)])

    def middle(self, across=0.5, down=0.5):
        box = self.stage.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def drag(self, *corners):
        self.page.mouse.move(*corners[0])
        self.page.mouse.down()
        for corner in corners[1:]:
            self.page.mouse.move(*corner)
        self.page.mouse.up()

    def lasso(self, left, right, bottom, top):
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top - 0.2)]
        self.drag(*(self.place(*corner) for corner in corners))
        expect(self.page.locator("#selection h2")).to_contain_text("lassoed")
        self.ready()

    def numbers(self, expression):
        # As text, since Playwright sends a long list one number at a time.
        return np.array(self.page.evaluate(f"async () => ({expression}).join()").split(","), dtype=float)

    def vertices(self, panel=0, layer=0):
        return self.numbers(f"faceatlas.stage.figures[{panel}][{layer}].vertices").reshape(-1, 3)

    def landmarks(self, panel=0, layer=0):
        return self.numbers(f"faceatlas.stage.figures[{panel}][{layer}].landmarks").reshape(-1, 3)

    def painted(self):
        """For each panel, the share of its box that WebGL has drawn on."""
        return self.page.evaluate("""() => {
          const { stage } = faceatlas, drawn = stage.renderer.domElement;
          const pen = new OffscreenCanvas(drawn.clientWidth, drawn.clientHeight).getContext("2d");
          stage.draw();
          pen.drawImage(drawn, 0, 0, drawn.clientWidth, drawn.clientHeight);
          return stage.boxes.map(({ x, y, width, height }) => {
            const { data } = pen.getImageData(x, y, width, height);
            return data.filter((value, at) => at % 4 === 3 && value).length / (data.length / 4);
          });
        }""")

    def save(self, name):
        """The path of what this item of the Save menu downloads."""
        self.unfold("Save")
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()
