"""A learner's first minutes, in JupyterLab in a real browser."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture
def browser(unavailable):
    program = os.environ.get("SPECTROLAB_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        unavailable("Chromium is not on PATH, and SPECTROLAB_BROWSER does not name it.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def lab(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"]
    private = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
    command = [sys.executable, "-m", "helpers.cli", "lab", tmp_path / "lessons", "--", *options]
    with subprocess.Popen(command, env=os.environ | private) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/?token={token}"
        finally:
            for process in psutil.Process(server.pid).children(recursive=True):
                process.kill()


def test_open_run_slide_and_solve(browser, lab):
    expect.set_options(timeout=60_000)
    page = browser.new_page(viewport={"width": 1300, "height": 10_000})  # tall, so that every cell is drawn
    page.set_default_timeout(60_000)
    page.goto(lab)
    expect(page.get_by_role("heading", name="Start here")).to_be_visible()
    expect(page.get_by_text("Jupyter news")).to_have_count(0)
    page.locator(".jp-DirListing-item", has_text="03_scaling").dblclick()
    lesson = page.get_by_role("tabpanel", name="03_scaling.ipynb")
    expect(lesson.get_by_role("heading", name="03 · Scaling")).to_be_visible()
    # JupyterLab drops what is run before there is a kernel, and its round indicator says "idle" even then.
    expect(lesson.get_by_title("Switch kernel")).to_contain_text("Python 3")
    expect(page.get_by_role("button", name="Python 3 (ipykernel) | Idle")).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu [data-command='runmenu:run-all']").click()

    picture = lesson.locator("img.widget-image")
    expect(picture).to_be_visible()
    before = picture.screenshot()
    address = picture.get_attribute("src")
    slider = lesson.locator(".noUi-base")
    slider.click(position={"x": slider.bounding_box()["width"] * 0.9, "y": 2})
    expect(picture).not_to_have_attribute("src", address)
    assert picture.screenshot() != before

    cell = lesson.locator(".jp-CodeCell", has_text="exercises.check(centre_bands)")
    expect(cell).to_contain_text("Not tried yet")
    expect(cell.get_by_text("Time is axis 1")).to_be_hidden()
    cell.get_by_text("Hint").click()
    expect(cell.get_by_text("Time is axis 1")).to_be_visible()
    for axis, feedback in [(0, "Wrong axis"), (1, "Correct")]:
        cell.locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(
            f"def centre_bands(x): return x - x.mean({axis}, keepdims=True)\nexercises.check(centre_bands)"
        )
        page.keyboard.press("Shift+Enter")
        expect(cell).to_contain_text(feedback)
    expect(lesson.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    with page.expect_response(lambda response: response.request.method == "PUT" and "03_" in response.url):
        page.keyboard.press("ControlOrMeta+s")
    page.goto(lab.replace("/?", "/lab/tree/03_scaling.ipynb?reset&"))
    expect(lesson.get_by_text("This is a still picture")).to_be_visible()
    expect(lesson.get_by_text("Error displaying widget")).to_have_count(0)
    lesson.locator("summary", has_text="It only shifts and stretches.").click()
    expect(lesson.locator("blockquote", has_text="The histogram keeps its shape")).to_be_visible()
