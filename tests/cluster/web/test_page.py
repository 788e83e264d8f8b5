"""The page, in headless Chromium. With YARNKUBE_SCREENSHOTS set to a folder, each view is saved there."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from lab import browser
from lab.provider import NAMESPACE, RELEASE, LabError
from tests.cluster.manifests import application, nodes, task
from tests.cluster.web import scene

MARKUP = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    try:
        browser.install()
    except LabError as error:
        pytest.skip(error.message)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser.on_path(), args=[*QUIET, "--no-proxy-server"])


@pytest.fixture
def page(chromium, cluster):
    """Fails the test if a script fails, or if anything is asked of another server."""
    with chromium.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, errors, asked = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: asked.append(request.url))
        yield page
    assert errors == []
    assert all(url.startswith(f"{cluster.web_url}/") for url in asked)


def photograph(page, name):
    if folder := os.environ.get("YARNKUBE_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def test_the_link_of_one_command_shows_the_cluster_by_keyboard(cluster, kubectl, page, request, monkeypatch):
    scene.stage(cluster, kubectl, request)
    monkeypatch.setenv("YARNKUBE_WEB_URL", cluster.web_url)
    page.goto(cluster.run("yarnkube", "ui").strip())

    bar = row(page, "research").get_by_role("img")
    expect(bar).to_have_accessible_name("56.3% used, 40% guaranteed, 60% at most")
    width = bar.bounding_box()["width"]
    drawn = [bar.locator(f".{layer}").bounding_box()["width"] / width for layer in ("over", "guarantee", "maximum")]
    assert drawn == pytest.approx([0.5625, 0.4, 0.6], abs=0.01)
    expect(page.get_by_role("table", name="Partition hbase")).to_contain_text("12 GiB")
    assert "token" not in page.url
    photograph(page, "queues")

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(row(page, "training")).to_contain_text(re.compile("3 waiting.*maximumCapacity"))
    expect(row(page, "wordcount")).to_contain_text("3 / 0 / 0")
    photograph(page, "applications")
    page.keyboard.press("/")
    page.keyboard.type("alice WORD")
    expect(page.get_by_role("row")).to_have_count(2)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    kubectl.patch("yapp", "wordcount", {"spec": {"queue": "streaming"}})
    expect(row(page, "wordcount")).to_contain_text("root.eng.streaming")
    expect(page.get_by_role("link", name="wordcount")).to_be_focused()
    page.keyboard.press("Enter")
    expect(row(page, "west-1")).to_contain_text("NODE_LOCAL")
    photograph(page, "application")

    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light
    page.goto(f"{cluster.web_url}/cluster/nodes")
    expect(row(page, "Default partition, rack west")).to_be_visible()
    expect(row(page, "hbase-1")).to_contain_text("1.5 used; limit 2 of 4 cores")
    photograph(page, "nodes")


@pytest.mark.without_operator
def test_markup_is_shown_and_never_run(cluster, kubectl, page, reader):
    # No object's name can be markup, so this one is a workload's, on a record such as the operator writes.
    operator = kubectl.as_user(f"system:serviceaccount:{NAMESPACE}:{RELEASE}")
    operator.create(application("record", workload={"kind": "Spark", "name": MARKUP}))
    ended = {"state": "FAILED", "finishTime": "2100-01-01T00:00:00Z", "applicationId": "application_1_0001"}
    kubectl.patch("yapp", "record", {"status": ended | {"diagnostics": MARKUP}}, "--subresource=status")
    cluster.start_operator()
    kubectl.as_user(MARKUP).apply(application("hosts", task(hosts=["<b>host</b>"])))

    page.goto(f"{cluster.web_url}/cluster/apps")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    for token in ("made-up", reader.token):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible(visible=token == "made-up")

    expect(row(page, "<b>host</b>")).to_contain_text(MARKUP)
    expect(page.locator("main :is(img, script, b)")).to_have_count(0)
    photograph(page, "markup")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    expect(page.locator(".notice")).to_have_text(MARKUP)
    expect(page.locator("main :is(img, script, b)")).to_have_count(0)
    assert page.title() != "ran"


def test_a_long_list_comes_a_page_at_a_time(cluster, page, reader):
    cluster.add_nodes(nodes(105, idle=True))
    page.goto(f"{cluster.web_url}/cluster#token={reader.token}")
    page.get_by_role("link", name="Nodes").click()

    expect(page.get_by_role("navigation", name="Pages")).to_contain_text("105 nodes")
    expect(row(page, "node-")).to_have_count(100)
    page.get_by_role("link", name="Next").click()
    expect(row(page, "node-")).to_have_count(5)
