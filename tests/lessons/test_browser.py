"""A learner's first minutes, in JupyterLab in a real browser."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture
def browser(unavailable, tmp_path):
    """Its microphone plays the file `microphone.wav`, once it has been allowed."""
    program = os.environ.get("SPECTROLAB_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        unavailable("Chromium is not on PATH, and SPECTROLAB_BROWSER does not name it.")
    with sync_playwright() as playwright:
        fake = ["--use-fake-device-for-media-stream", "--deny-permission-prompts"]
        fake.append(f"--use-file-for-fake-audio-capture={tmp_path / 'microphone.wav'}")
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE + fake)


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
    expect(page.locator(".jp-DirListing-item", has_text="reference")).to_be_visible()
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


def test_record_train_and_classify_a_new_take(browser, lab, tmp_path, voice):
    expect.set_options(timeout=60_000)
    page = browser.new_page(viewport={"width": 1300, "height": 4000})
    page.set_default_timeout(60_000)
    page.goto(lab)
    expect(page.get_by_role("button", name="Python 3 (ipykernel) | Idle")).to_be_visible()

    def run(code):
        cell = page.locator(".jp-CodeCell", has_text=code).first
        cell.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        return cell

    def record(cell, samples):
        soundfile.write(tmp_path / "microphone.wav", samples, 48_000)
        cell.get_by_role("button", name="Record").click()
        expect(cell.get_by_role("status")).to_contain_text(re.compile(r"^(0\.[7-9]|[1-9]\.\d) s"))
        assert cell.locator("meter").evaluate("meter => meter.value") > -30
        cell.get_by_role("button", name="Stop").click()

    run("TAKES =")
    run("import helpers")
    recorder = run("show.Recorder")
    recorder.get_by_role("button", name="Record").click()
    expect(recorder).to_contain_text("may not use the microphone. You can allow it")
    expect(recorder.get_by_role("button", name="Upload audio")).to_be_visible()
    page.context.grant_permissions(["microphone"])

    def hiss(seed):
        return np.random.default_rng(seed).normal(0, 0.05, 480_000)

    for label, make in {"hiss": hiss, "tone": lambda seed: voice("high", seed, 10, 48_000)}.items():
        recorder.get_by_role("combobox").fill(label)
        for number in range(1, 4):
            record(recorder, make(number))
            recorder.get_by_role("button", name="Keep").click()
            expect(recorder).to_contain_text(f"{label}: {number}")
    record(recorder, hiss(9))
    recorder.get_by_role("button", name="Discard").click()
    expect(recorder.get_by_role("button", name="Keep")).to_be_hidden()
    assert len(list(tmp_path.glob("lessons/my_sounds/*/*"))) == 6
    kept, rate = soundfile.read(tmp_path / "lessons/my_sounds/hiss/take-001.wav")
    assert kept[-rate // 4 :].std() == pytest.approx(0.05, rel=0.25), "the browser has cleaned or levelled it"

    trial = run("takes_or_practice")
    expect(trial).to_contain_text("take-001.wav: hiss")
    record(trial, voice("high", 7, 10, 48_000))
    expect(trial.get_by_text(re.compile(r"take\.wav: (unsure, perhaps )?tone"))).to_be_visible()
