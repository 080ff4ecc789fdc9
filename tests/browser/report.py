"""Uses the pages that tests/cli/tools/exrdiff_report.bats has made, in the current folder."""

import unittest

from browser import CONTROL, Browser

SHOT, LARGE, SUITE = "shot/index.html", "large/index.html", "suite/index.html"
# The distinct reds of a pane's picture, once it is drawn.
SHADES = """(async () => {
  const picture = document.querySelector("#%s-pane > *");
  await picture.decode?.();
  while (picture.matches("canvas:not([width])")) await new Promise(done => setTimeout(done, 20));
  const context = new OffscreenCanvas(999, 999).getContext("2d");
  context.drawImage(picture, 0, 0);
  const data = context.getImageData(0, 0, 999, 999).data;
  const reds = data.filter((_, at) => at %% 4 === 0 && data[at + 3]);
  return [...new Set(reds)].sort((a, b) => a - b);
})()"""


class Report(unittest.TestCase):
    page: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self) -> None:
        self.assertEqual(self.page.errors, [])

    def shown(self) -> str:
        return " ".join(self.page.each("#shown, #verdict"))

    def order(self) -> str:
        return "".join(self.page.each("td.name"))

    def test_opens_on_the_frame_that_misses_its_threshold_most(self) -> None:
        self.page.open(SHOT)
        self.assertEqual((self.order(), self.shown()), ("4231", "Frame 4 failed"))
        self.assertEqual(self.page.each("#view, #absent", "it.hidden"), [False, True])
        self.assertEqual(self.page.each("#thresholds"), ["Thresholds: max error ≤ 0.2"])
        self.assertEqual(self.page.each("td.missed, dd.missed"), ["8.5 (threshold 0.2)", "8.5", "0.25"])
        self.assertEqual(self.page.each("circle", "it.matches('.fail')"), [False, True, False, True])
        self.assertEqual(self.page.each("text.limit"), ["threshold 0.2"])

    def test_markup_in_names_stays_text(self) -> None:
        self.page.open(SHOT)
        self.assertTrue(self.page.value("document.title").startswith("exrdiff: <img"))
        self.assertEqual(self.page.each("img", "it.alt"), ["test", "reference"])

    def test_columns_sort(self) -> None:
        self.page.open(SHOT)
        for column, order in ((1, "1234"), (1, "4321"), (4, "2341"), (2, "4231")):
            self.page.click(f"th:nth-child({column})")
            self.assertEqual(self.order(), order)

    def test_a_row_leaves_other_keys_to_the_browser(self) -> None:
        self.page.open(SHOT)
        self.page.click("tbody tr")
        self.page.value("window.taken = []; addEventListener('keydown', e => e.defaultPrevented && taken.push(e.key))")
        for key, modifiers in (("F5", 0), ("f", CONTROL), ("ArrowDown", 0)):
            self.page.press(key, modifiers)
        self.assertEqual((self.page.value("taken"), self.shown()), (["ArrowDown"], "Frame 2 failed"))
        self.page.press("Tab")
        self.assertEqual(self.page.each("tbody :focus"), [])

    def test_keys_step_and_flip(self) -> None:
        self.page.open(SHOT)
        self.page.press("ArrowLeft")
        self.assertEqual((self.shown(), self.page.each("#absent", "it.hidden")), ("Frame 3 passed", [False]))
        self.page.press("ArrowRight")
        for side in ("test", "reference", "test"):
            self.page.press("f")
            self.assertEqual(self.page.each(".side:not([hidden])"), [side])

    def test_an_address_leads_to_a_frame_or_a_file(self) -> None:
        self.page.open(SHOT, "#frame=2")
        self.assertEqual(self.shown(), "Frame 2 failed")
        self.page.click("circle")
        self.assertEqual(self.page.value("location.hash"), "#frame=1")
        self.page.open(SUITE, "#file=100%")
        self.page.press("ArrowRight")
        self.page.open(SUITE, self.page.value("location.hash"))
        self.assertEqual(self.shown(), "sub/100% #é.exr passed")

    def test_narrow_windows_stay_readable(self) -> None:
        for width in (1500, 960, 400):
            self.page.open(SHOT, width=width)
            self.assertGreater(self.page.box("td.notes")["width"], 250)
            self.assertLessEqual(self.page.value("document.documentElement.scrollWidth"), width)
            if width > 700:
                self.assertGreater(self.page.box("#scores")["left"], self.page.box("#view")["right"])

    def test_equal_frames_plot_above_the_scale(self) -> None:
        self.page.open(SHOT)
        self.page.select("metric", "PSNR")
        heights = dict(self.page.each("#plot text[text-anchor=end]", "[it.textContent, it.getAttribute('y') - 4]"))
        self.assertEqual(self.page.each("circle", "it.cy.baseVal.value")[0], heights["equal"])
        self.assertLess(heights.pop("equal") + 20, min(heights.values()))

    def test_one_bad_pixel_is_found_and_zoom_keeps_the_place(self) -> None:
        self.page.open(LARGE)
        self.assertIn("1501,803", self.page.each("#caption")[0])
        self.page.select("gain", 1024)
        self.assertEqual(self.page.value(SHADES % "right"), [0, 255])
        self.page.press("w")
        x, y = self.page.middle("#view")
        for key in "+--":
            self.page.press(key)
            self.assertAlmostEqual(self.page.middle("#marker")[0], x, delta=1.5)
        self.page.drag(x - 50, y, 70, -30)
        self.assertAlmostEqual(self.page.middle("#marker")[0], x + 70, delta=1.5)
        self.assertAlmostEqual(self.page.middle("#marker")[1], y - 30, delta=1.5)

    def test_depth_is_shown_where_it_fails_and_is_not_white(self) -> None:
        self.page.open(SUITE)
        self.assertEqual(self.page.each("#layer option"), ["Z", "RGB"])
        self.assertEqual(self.page.value(SHADES % "left"), [20, 122, 224, 255])

    def test_a_run_that_stops_leaves_no_green_page(self) -> None:
        self.page.open("stopped/index.html")
        self.assertEqual(self.page.each("h1.fail"), ["The comparison did not finish"])


unittest.main()
