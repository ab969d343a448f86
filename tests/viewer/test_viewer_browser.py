"""The viewer, in a real browser, in both JupyterLab and Notebook 7."""

import base64
import io
import os
import time

import nbformat
import pytest
from jupyter_lab import CHROMIUM, Notebook, start_jupyter
from nbconvert import HTMLExporter
from PIL import Image

pytestmark = pytest.mark.slow

GONE = "The kernel is gone. Run this cell"


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    if not CHROMIUM:
        assert not os.environ.get("CI"), "CI must have Chromium on its PATH"
        pytest.skip("Chromium is not on the PATH")
    with start_jupyter(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture(scope="module", params=["lab", "notebook"])
def session(jupyter, request):
    with jupyter.new_notebook(request.param) as notebook:
        yield notebook


@pytest.fixture
def lab(session):
    yield session
    assert session.hosts - {None} == {"127.0.0.1"}
    assert [error for error in session.errors if "blob:" in error] == []


def test_play_advances_and_pause_leaves_the_pattern_that_is_on_screen(lab):
    lab.show("glider.view()")
    first = lab.picture()
    lab.press("play")
    lab.until(lambda: lab.generation() >= 10)
    lab.press("play")
    lab.until(lambda: lab.fact("generation") == lab.run("print(f'{viewer.pattern.generation:,}')"))
    assert lab.picture() != first
    lab.run("assert viewer.pattern == glider.advance(viewer.pattern.generation)")
    lab.press("reset")
    lab.until(lambda: lab.picture() == first)
    assert lab.fact("generation") == "0"


def test_wheel_zooms_drag_pans_and_fit_undoes_both(lab):
    lab.show("glider.view()")
    fitted, (x, y) = lab.picture(), lab.centre()
    lab.run("before = viewer.box")
    lab.page.mouse.move(x, y)
    lab.page.mouse.wheel(0, -120)
    lab.until(lambda: lab.picture() != fitted)
    lab.run("assert viewer.box.width < before.width; before = viewer.box")

    zoomed = lab.picture()
    lab.page.mouse.down()
    lab.page.mouse.move(x + 120, y - 48, steps=4)
    lab.page.mouse.up()
    lab.until(lambda: lab.run("print(viewer.box.x - before.x, viewer.box.y - before.y)") == "-5 2")
    lab.until(lambda: lab.picture() != zoomed)
    lab.run("assert viewer.pattern == glider")
    lab.press("fit")
    lab.until(lambda: lab.picture() == fitted)


def test_a_click_toggles_exactly_its_cell_however_far_out(lab):
    lab.run("far = 10**30 + 1; dot = ll.Pattern.from_cells([(far, -far)])")
    lab.show("dot.view()")
    x, y = lab.centre()
    lab.page.mouse.click(x + 32, y + 16)
    lab.until(lambda: lab.fact("population") == "2")
    lab.run("assert set(viewer.pattern.cells()) == {(far, -far), (far + 2, 1 - far)}")
    lab.page.mouse.click(x, y)
    lab.until(lambda: lab.fact("population") == "1")
    lab.run("assert set(viewer.pattern.cells()) == {(far + 2, 1 - far)}")


def test_every_button_shows_its_icon(lab):
    lab.show("glider.view()")
    icon_is_inside = """buttons => buttons.map((button) => {
        const outer = button.getBoundingClientRect();
        const inner = button.querySelector("path").getBoundingClientRect();
        return inner.width > 0 && inner.top > outer.top && inner.bottom < outer.bottom;
    })"""
    assert lab.viewer.locator("fieldset button").evaluate_all(icon_is_inside) == [True] * 26


def test_keys_reach_the_viewer_and_not_the_notebook(lab):
    lab.show("glider.view()")
    lab.press("fit")
    for key in "]]]n[na":
        lab.page.keyboard.press(key)
    lab.until(lambda: lab.fact("generation") == "12")
    lab.page.keyboard.press("Space")
    lab.until(lambda: lab.fact("generation") != "12")
    lab.page.keyboard.press("r")
    lab.until(lambda: lab.fact("generation") == "0")
    assert lab.page.locator(".jp-Notebook .jp-CodeCell").count() == 1


# In command mode these cut, delete, add, merge or retype cells.
COMMAND_KEYS = [*"xddbmrvzo", "Shift+M", "Control+Backspace", "Control+Shift+M", "Enter", "Escape"]


def keys_heard_by_jupyter_after_clicks(lab):
    """Clicks each kind of place in the viewer, coming from the cell's editor, and presses keys."""
    lab.page.evaluate("""() => {
        const heard = (window.heard = []);
        document.addEventListener("keydown", ({ key }) => heard.push(key), true);
    }""")
    places = [".lifeleap-facts", ".lifeleap-bar", "[name=fit]", ".lifeleap-swatch", "canvas"]
    for place, button in [*((place, "left") for place in places), (".lifeleap-status", "middle")]:
        lab.page.locator(".jp-CodeCell .cm-content").click()
        box = lab.viewer.locator(place).last.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        lab.page.mouse.click(x, y, button=button)
        lab.keys(*COMMAND_KEYS)
        if heard := lab.page.evaluate("heard"):
            return place, heard
    return None


def test_no_key_reaches_the_notebook_after_a_click_anywhere_in_the_viewer(lab):
    lab.show("glider.view()")
    assert not keys_heard_by_jupyter_after_clicks(lab)
    assert lab.page.locator(".jp-Notebook .jp-CodeCell").count() == 1


def test_no_key_reaches_the_notebook_from_a_viewer_whose_kernel_is_gone(lab):
    lab.show("glider.view()")
    lab.viewer.locator("[name=go]").focus()
    lab.restart_kernel()
    lab.until(lambda: GONE in lab.note())
    assert lab.viewer.locator("canvas:focus").count() == 1
    assert not keys_heard_by_jupyter_after_clicks(lab)
    assert lab.page.locator(".jp-Notebook .jp-CodeCell").count() == 1


def test_going_to_a_huge_generation_is_exact_and_a_wrong_one_is_explained(lab):
    lab.show("ll.named('replicator').view()")
    lab.go_to("12*10^30")
    lab.until(lambda: lab.fact("population") == "1,649,267,441,664")
    lab.run("assert viewer.pattern.generation == 12 * 10**30")
    lab.go_to("<b>soon</b>")
    lab.until(lambda: "'<b>soon</b>' is not a whole number" in lab.note())


@pytest.mark.parametrize(
    "pattern", ["ll.soup(64, 64, seed=1, rule='B2/S')", "ll.named('gosper-gun')"]
)
def test_a_far_jump_shows_progress_and_can_be_paused(lab, pattern):
    lab.show(f"{pattern}.view()")
    lab.go_to("10^4000")
    lab.until(lambda: "Heading for generation 10⁴⁰⁰⁰" in lab.note())
    assert lab.viewer.locator("progress").is_visible()
    lab.keys("Space", "e")
    shown = lab.viewer.get_by_label("generation", exact=True).input_value()
    assert "Heading" not in lab.note() and not lab.viewer.locator("progress").is_visible()
    lab.run(f"assert viewer.pattern.generation == {shown} < 10**4000")


def test_jupyters_interrupt_stops_a_far_jump_and_play(lab):
    lab.show("ll.named('gosper-gun').view()")
    running = lab.viewer.locator("[name=play][aria-pressed=true]")
    for start in (lambda: lab.go_to("10^4000"), lambda: lab.press("play")):
        start()
        running.wait_for()
        lab.interrupt_kernel()
        running.wait_for(state="detached")
        lab.run("assert viewer.pattern.generation < 10**4000")
        lab.press("reset")
        lab.until_true("viewer.pattern.generation == 0")


def test_the_slider_spans_what_has_been_run_and_moves_by_mouse_and_keys(lab):
    lab.show("glider.view(step=10)")
    lab.go_to("400")
    slider = lab.viewer.locator("[name=time]")
    lab.until(lambda: slider.input_value() == "400")
    box = slider.bounding_box()
    y = box["y"] + box["height"] / 2
    lab.page.mouse.move(box["x"] + box["width"] - 8, y)
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + box["width"] / 2, y, steps=20)
    lab.page.mouse.up()
    lab.until(lambda: lab.generation() == 200)
    lab.keys("ArrowLeft", "b")
    lab.until(lambda: lab.generation() == 189 and slider.input_value() == "189")
    assert lab.viewer.locator(".lifeleap-time i").all_inner_texts() == ["0", "400"]
    lab.run("assert viewer.pattern == glider.advance(189)")
    lab.keys("Control+z", "Control+z")
    lab.until(lambda: lab.generation() == 400)


def test_the_size_that_a_close_look_leaves_out_comes_at_rest(lab):
    lab.run("soup = ll.soup(400, 400, seed=1)")
    lab.show("soup.view((0, 0, 20, 20))")
    lab.press("play")
    lab.until(lambda: lab.fact("size") == "…")
    lab.press("play")
    lab.until(lambda: lab.fact("size") != "…")
    assert (
        lab.fact("size").split()[::2] == lab.run("print(*viewer.pattern.bounding_box[2:])").split()
    )


def test_the_step_is_doubled_halved_and_typed(lab):
    lab.show("glider.view(step=12)")
    step = lab.viewer.locator("[name=stride]")
    lab.press("faster")
    lab.until(lambda: step.input_value() == "24")
    lab.keys("[", "[")
    lab.until(lambda: step.input_value() == "6")
    step.fill("3*2^70")
    lab.keys("Enter", "n")
    lab.until_true("viewer.pattern.generation == 3 * 2**70")


def read_clipboard(lab):
    return lab.page.evaluate("navigator.clipboard.readText()")


def paste(lab, text):
    lab.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    lab.keys("Control+v")


def test_exact_numbers_can_be_read_and_copied(lab):
    lab.show("glider.with_generation(3**100).view()")
    lab.press("exact")
    lab.viewer.locator("textarea:focus").wait_for()
    lab.keys("Control+c")
    lab.until(lambda: read_clipboard(lab) == str(3**100))
    lab.viewer.locator("[name=copyText]").nth(1).click()
    lab.until(lambda: read_clipboard(lab) == "5")
    lab.keys("Escape")
    assert not lab.viewer.locator(".lifeleap-sheet").is_visible()


def test_the_open_sheet_shows_and_copies_the_numbers_of_the_frame_on_screen(lab):
    lab.show("glider.view()")
    lab.keys("e")
    generation = lab.viewer.get_by_label("generation", exact=True)
    assert generation.input_value() == "0"
    lab.press("step")
    lab.until(lambda: lab.fact("generation") == "1")
    assert generation.input_value() == "1"
    generation.focus()
    lab.run("viewer.pattern = glider.advance(444)")
    lab.until(lambda: lab.fact("generation") == "444")
    lab.keys("Control+c")
    lab.until(lambda: read_clipboard(lab) == "444")


def double_click(lab, place, between):
    """Two clicks whose time stamps are 0.2 s apart, however long it takes until `between` holds."""
    browser, began = lab.page.context.new_cdp_session(lab.page), time.time()
    for clicks in (1, 2):
        click = {"x": place[0], "y": place[1], "button": "left", "clickCount": clicks}
        for kind in ("mousePressed", "mouseReleased"):
            event = click | {"type": kind, "timestamp": began + 0.2 * clicks}
            browser.send("Input.dispatchMouseEvent", event)
        lab.until(between)


@pytest.mark.parametrize("tool", ["m", "d"])
def test_a_double_click_that_places_a_paste_or_closes_the_sheet_edits_no_cell(lab, tool):
    lab.show("ll.Pattern().view()")
    lab.keys(tool)
    paste(lab, "3o!")
    lab.until(lambda: "Click to place" in lab.note())
    double_click(lab, lab.centre(), between=lambda: "Click to place" not in lab.note())
    lab.keys("e")
    close = lab.viewer.locator("[name=close]")
    close.wait_for()
    box = close.bounding_box()
    double_click(lab, (box["x"] + 9, box["y"] + 9), between=close.is_hidden)
    lab.keys("]")
    lab.until_true("viewer.step == 2")
    assert lab.run("print(viewer.pattern.population, *viewer.pattern.bounding_box[2:])") == "3 3 1"


def test_the_pens_field_refuses_an_ambiguous_number_and_counts_by_arrow_keys(lab):
    lab.show("ll.Pattern('A!', rule='JvN29').view()")
    pen = lab.viewer.locator("[name=pen]")
    pen.select_text()
    lab.page.keyboard.type("1,5")
    assert pen.input_value() == "1,5"
    lab.keys("Enter")
    lab.until(lambda: "'1,5' is ambiguous" in lab.note() and pen.input_value() == "1")
    pen.press("ArrowUp")
    lab.until(lambda: pen.input_value() == "2")


def test_keys_zoom_in_on_cells_and_jump_to_a_reaction(lab):
    lab.run("pair = glider | glider.shift(10**6, 5000)")
    lab.show("pair.view()")
    lab.keys(*"+" * 28)
    lab.until_true("viewer.box.width < 400")
    lab.run("assert viewer.pattern.crop(viewer.box).population == 5")
    lab.run("viewer.pattern = pair | ll.named('acorn').shift(4000, -(10**5))")
    lab.keys("j")
    lab.until(lambda: "Spot 1 of 1" in lab.note())
    lab.run("assert viewer.pattern.crop(viewer.box).population == 7")


def test_select_cut_paste_turn_place_and_undo(lab):
    lab.show("glider.view()")
    lab.keys("s")
    lab.drag((-16, -16), (16, 16))
    lab.until_true("viewer.selection == (0, 0, 3, 3)")
    lab.keys("Control+x")
    lab.until(lambda: read_clipboard(lab) == "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n")
    lab.until(lambda: lab.fact("population") == "0")

    paste(lab, "[code]\r\n  x = 3, y = 2, rule = B3/S23\r\n  3o$o!\r\n[/code]")
    lab.until(lambda: "Click to place" in lab.note())
    lab.keys(">")
    x, y = lab.centre()
    lab.page.mouse.click(x + 160, y)
    lab.until_true("viewer.pattern == ll.Pattern('2o$bo$bo!').shift(10, 0)")
    lab.keys("x")
    lab.until_true("viewer.pattern == ll.Pattern('2o$o$o!').shift(10, 0)")
    lab.keys("Delete")
    lab.until_true("not viewer.pattern")
    lab.keys(*["Control+z"] * 4)
    lab.until_true("viewer.pattern == glider")
    lab.keys("Control+Shift+z")
    lab.until_true("not viewer.pattern")
    assert lab.page.locator(".jp-Notebook .jp-CodeCell").count() == 1


def test_bad_pasted_text_gets_the_readers_message_as_text(lab):
    lab.show("glider.view()")
    paste(lab, "x = 1, y = 1, rule = <img/src=x>\no!")
    lab.until(lambda: "<img/src=x>" in lab.note())
    assert lab.viewer.locator("img").count() == 0
    lab.run("assert viewer.pattern == glider")


def test_without_a_clipboard_the_text_is_shown_to_copy(lab):
    lab.show("glider.view()")
    lab.page.evaluate(
        "Object.defineProperty(navigator, 'clipboard', { value: undefined, configurable: true })"
    )
    lab.keys("Control+a", "Control+c")
    text = lab.viewer.locator("textarea").input_value()
    lab.page.evaluate("delete navigator.clipboard")
    assert text.endswith("bo$2bo$3o!\n")


def test_the_picture_stays_under_the_pen_while_it_is_kept_fitted(lab):
    lab.show("glider.view()")
    lab.keys("a", "d")
    lab.run("before = viewer.box")
    lab.drag((-320, 128), (320, 128))
    lab.until_true("viewer.pattern == glider | ll.Pattern('41o!').shift(-19, 9)")
    lab.run("assert viewer.box == before")
    lab.keys("Control+z")
    lab.until_true("viewer.pattern == glider")


def colour_of(locator, name, part=None):
    script = "(element, [name, part]) => getComputedStyle(element, part)[name]"
    return [int(each) for each in locator.evaluate(script, [name, part])[4:-1].split(",")]


def test_the_pens_swatch_has_its_colour(lab):
    lab.show("ll.Pattern('C!', rule='QuadLife').view(theme='light')")
    lab.keys("3")
    cell = list(Image.open(io.BytesIO(png_of(lab.picture()))).convert("RGB").getpixel(middle(lab)))
    lab.until(lambda: colour_of(lab.viewer.locator(".lifeleap-swatch"), "backgroundColor") == cell)


def png_of(address):
    return base64.b64decode(address.partition(",")[2])


def middle(lab):
    box = lab.canvas.bounding_box()
    return box["width"] // 2, box["height"] // 2


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_placeholder_can_be_read(lab, theme):
    def luminance(colour):
        weights = 0.2126, 0.7152, 0.0722
        return sum(w * (c / 255) ** 2.2 for w, c in zip(weights, colour, strict=True)) + 0.05

    lab.show(f"glider.view(theme={theme!r})")
    field = lab.viewer.locator("[name=go]")
    colours = colour_of(field, "color", "::placeholder"), colour_of(field, "backgroundColor")
    darker, lighter = sorted(map(luminance, colours))
    assert lighter / darker > 4.5


def test_assigning_a_pattern_shows_it(lab):
    lab.show("glider.view()")
    lab.run("viewer.pattern = ll.Pattern('ABC!', rule='QuadLife')")
    lab.until(lambda: lab.fact("rule") == "QuadLife")
    lab.viewer.locator("[name=pen]").fill("4")
    lab.page.mouse.click(*lab.centre())
    lab.until(lambda: lab.run("print(viewer.pattern[1, 0])") == "4")


def test_the_theme_follows_jupyterlab_until_it_is_chosen(lab):
    def paper():
        script = "canvas => canvas.getContext('2d').getImageData(0, 0, 8, 8).data[4 * 27]"
        return lab.canvas.evaluate(script)

    lab.show("glider.view()")
    assert paper() > 200
    lab.set_theme("Dark")
    lab.until(lambda: paper() < 60)
    lab.press("theme")
    lab.until(lambda: paper() > 200)
    lab.set_theme("Light")
    lab.page.wait_for_selector("body[data-jp-theme-light=true]", state="attached")
    lab.page.locator("#jupyterlab-splash").wait_for(state="detached")


def test_a_request_made_while_hidden_for_less_than_a_frame_is_not_lost(lab):
    """JupyterLab hides the page like this while it changes theme, and no resize follows."""
    lab.show("glider.view()")
    lab.page.wait_for_timeout(500)  # An answer that is still under way would send the request.
    lab.viewer.evaluate("""viewer => {
        viewer.style.display = "none";
        viewer.querySelector("[name=step]").click();
        viewer.style.display = "";
    }""")
    lab.until(lambda: lab.fact("generation") == "1")


def test_comments_stay_text_in_an_inline_picture(lab):
    comment = "<img src=x onerror=alert(1)> costs $5 or $x^2$"
    lab.run_cell(f"ll.Pattern('#N <i>name</i>\\n#C {comment}\\n3o!')")
    output = lab.page.locator(".jp-OutputArea-output")
    output.locator("summary").click()
    assert output.locator("pre").inner_text() == comment
    assert output.locator("b").inner_text() == "<i>name</i>"
    assert output.locator("img").count() == 1


def test_the_notebooks_shortcuts_work_from_the_viewer(lab):
    lab.show("glider.view()")
    lab.run("shown = viewer")
    lab.viewer.locator("[name=go]").focus()
    assert "glider.view()" in lab.save().cells[0].source
    lab.canvas.focus()
    lab.keys("Control+Enter")
    lab.until_true("viewer is not shown")


def test_the_viewer_outlives_a_broken_connection(lab):
    lab.show("glider.view()")
    lab.reconnect()
    lab.keys("n")
    lab.until(lambda: lab.fact("generation") == "1" and not lab.note())


@pytest.mark.parametrize("end", [Notebook.restart_kernel, Notebook.crash_kernel])
def test_after_a_restart_the_picture_stays_and_running_the_cell_brings_it_back(lab, end):
    lab.show("glider.view()")
    lab.keys("n")
    lab.until(lambda: lab.fact("generation") == "1")
    last = lab.picture()
    end(lab)
    lab.until(lambda: GONE in lab.note())
    assert lab.picture() == last and lab.viewer.locator("[name=play]").is_disabled()
    lab.show("glider.view()")
    lab.keys("n")
    lab.until(lambda: lab.fact("generation") == "1" and not lab.note())


def test_a_reopened_notebook_and_its_export_show_what_was_last_seen(lab):
    lab.show("glider.view()")
    assert not lab.still.is_visible()
    lab.save()
    # The kernel outlives the page, so the viewer comes back to life.
    lab.open_with_widgets()
    lab.go_to("1002")
    lab.until(lambda: lab.fact("generation") == "1,002")
    lab.keys("f")
    lab.until(lambda: not lab.note())
    last = lab.picture()
    saved = lab.save()
    lab.shut_down_kernel()
    lab.until(lambda: GONE in lab.note())

    with lab.page.expect_console_message(lambda message: "model not found" in message.text):
        lab.open()
    assert lab.still.locator("img").is_visible() and lab.viewer.count() == 0
    assert lab.still.locator("img").get_attribute("src") == last
    shown = lab.outputs.inner_text()
    assert "generation 1,002" in shown and "widget" not in shown

    export, _ = HTMLExporter().from_notebook_node(saved)
    assert last in export and "generation 1,002" in export and "Viewer of" not in export

    # Someone else's notebook is not trusted, and neither is one that was changed on disk.
    saved.cells[0].source += " "
    nbformat.write(saved, lab.path)
    lab.open()
    picture = lab.outputs.locator("img")
    assert picture.get_attribute("src") == last and picture.is_visible()
    assert lab.outputs.locator("style").count() == 0 and "widget" not in lab.outputs.inner_text()
