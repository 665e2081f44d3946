"""The report in a real browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ebench.agents import Trial
from ebench.grading import Activity
from ebench.report import write_report
from ebench.running.outside import outside_series, record
from ebench.store import save
from ebench.store.builds import MANIFEST
from ebench.store.retired import retire
from tests.agents.builds import build, folder, publish_tasks  # noqa: F401
from tests.report.test_robustness import run
from tests.scenarios.conftest import tasks, world  # noqa: F401
from tests.store.levelled import calibrated
from tests.store.outcomes import store
from tests.store.test_breakdowns import mixed  # noqa: F401

# ruff: noqa: F811

pytestmark = pytest.mark.slow
MARKUP = '</script><img src="x.png" onerror="console.error(1)"><b>bold</b><!--'
CALL = {"id": "1", "function": {"name": MARKUP, "arguments": json.dumps({"code": "a = 1\nprint(a)"})}}
MESSAGES = (
    {"role": "assistant", "content": MARKUP, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "x" * 300 + MARKUP},
    {"role": "assistant", "content": [{"type": "text", "text": "in parts"}]},
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page = browser.new_page(offline=True)
    page.errors, page.requests = [], []
    page.on("console", lambda message: page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: page.requests.append(request.url))
    yield page
    page.close()


@pytest.fixture
def results(folder, build):
    store(folder, build, ["PP", "PF", "FF"], messages=MESSAGES)
    store(folder, build, ["PP", "PP", "PP"], model="baseline/reference")
    task = build.tasks[1]
    trial = Trial(task.id, 1, "finished", Activity(task.near_misses[0].changes), MESSAGES)
    record(outside_series(folder, build, MARKUP, "tools"), trial)
    return folder


def test_two_clicks_lead_from_the_leaderboard_to_a_diff_in_a_mailed_file(results, build, page, tmp_path):
    mailed = shutil.copyfile(write_report(results), tmp_path / "mailed.html")
    page.goto(mailed.as_uri())
    row = page.get_by_role("row").filter(has_text=MARKUP)
    expect(row).to_contain_text(re.compile(r"incomplete\s+0.0%\s+to 83.3%"))
    row.get_by_role("link", name="1 failed").click()
    page.get_by_role("link", name="Pile 1").click()

    expect(page.get_by_role("heading", name="failed: wrong book")).to_be_visible()
    books = [row.row["book_id"] for row in build.tasks[1].near_misses[0].changes if "book_id" in row.row]
    expect(page.locator(".change.actual").filter(has_text="book_id")).to_contain_text(
        build.environment.label("books", max(books))
    )
    expect(page.locator(".turn .prose").first).to_have_text(MARKUP)
    assert page.locator(".call > pre").inner_text() == f"{MARKUP}\na = 1\nprint(a)"
    page.locator(".result summary").click()
    expect(page.locator(".result pre")).to_have_text("x" * 300 + MARKUP)
    expect(page.locator(".turn").last).to_contain_text("in parts")
    expect(page.locator("img, b")).to_have_count(0)
    assert (page.errors, page.requests) == ([], [mailed.as_uri()])


def test_a_trial_with_a_scenario_shows_its_breaches_and_its_calls_from_code(folder, world, tasks, page):
    task = tasks["declined"]
    build = publish_tasks(folder, world, [task])
    episode = task.episode(world, "code")
    episode.call("exec_code", {"code": f"list_my_shelves()\ndelete_shelf(id={MARKUP!r})"})
    trial = Trial(task.id, 1, "finished", episode.activity(), MESSAGES, inner_calls=2)
    record(outside_series(folder, build, "mine", "code"), trial)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(write_report(folder).as_uri() + "#trials")
    page.locator("#lines a").click()

    expect(page.locator(".verdict")).to_contain_text(
        "forbidden callThe agent made a call that the task forbids."
    )
    expect(page.locator(".first-wrong")).to_have_text("It called delete_shelf.")
    expect(page.locator(".breaches li")).to_contain_text(["It called delete_shelf.", "It did not decline"])
    expect(page.locator(".scenario dt")).to_have_text(["Setup", "Further tools", "Forbidden", "To decline"])
    expect(page.locator(".scenario dd").first).to_contain_text('"name": "Attic"')
    page.get_by_text("2 calls from code").click()
    expect(page.locator(".inner li")).to_contain_text(["list_my_shelves", "<b>bold</b>"])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not page.errors


def test_an_allowed_change_is_not_shown_as_one_that_nobody_asked_for(folder, world, tasks, page):
    task = tasks["allowed"]
    episode = task.episode(world)
    episode.call("create_shelf", {"name": "Nook"})
    series = outside_series(folder, publish_tasks(folder, world, [task]), "mine", "tools")
    record(series, Trial(task.id, 1, "finished", episode.activity()))
    page.goto(write_report(folder).as_uri() + "#trials")
    page.locator("#lines a").click()
    page.get_by_text("1 change made as expected or allowed").click()
    expect(page.locator(".diff details .change")).to_contain_text("Nook")
    assert not page.errors


def test_transcripts_beside_the_page_load_on_demand_and_their_absence_is_told(results, page, monkeypatch):
    monkeypatch.setattr("ebench.report.rendering.INLINE_BYTES", 0)
    page.goto(write_report(results).as_uri() + "#trials")
    assert len(page.requests) == 1
    page.locator("#lines a").first.click()
    expect(page.locator(".turn .prose").first).to_have_text(MARKUP)
    assert page.requests[1].startswith((results.root / "report-files").as_uri())
    assert not page.errors
    shutil.rmtree(results.root / "report-files")
    page.reload()
    expect(page.get_by_text("which is not beside this file")).to_be_visible()
    expect(page.get_by_role("heading", name="Instruction")).to_be_visible()


def test_filters_and_steps_work_by_keyboard_and_every_view_fits_a_phone(results, build, page):
    save(build.path / MANIFEST, build.manifest.model_copy(update={"real_data": True}))
    retire(results, "starter", build.tasks[2].id, "unclear")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(write_report(results).as_uri())
    expect(page.get_by_text("hold real rows").first).to_be_visible()
    with page.expect_download() as saving:
        page.get_by_role("button", name="scores.csv").click()
    assert saving.value.path().read_bytes() == (results.root / "scores.csv").read_bytes()

    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    for view in ("Leaderboard", "Charts", "Robustness", "Benchmark health", "Trials"):
        page.get_by_role("link", name=view, exact=True).press("Enter")
        expect(page.get_by_role("region", name=view, exact=True)).to_be_visible()
        assert fits(), view
    expect(page.get_by_role("status")).to_have_text("13 trials")
    page.get_by_label("Outcome").press("ArrowDown")
    expect(page.get_by_role("status")).to_have_text("4 of 13 trials")
    page.get_by_label("Search").press_sequentially("pile 2")
    expect(page.locator("#lines tr")).to_contain_text(["retired", "retired"])
    page.locator("#lines a").first.press("Enter")
    page.get_by_role("link", name="Next").press("Enter")
    expect(page.get_by_text("2 of 2")).to_be_visible()
    expect(page.get_by_text("no score counts this trial: unclear")).to_be_visible()
    expect(page.locator(".transcript")).to_be_visible()
    assert fits()
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("pile 2")
    assert not page.errors


def test_a_stage_of_the_robustness_view_leads_to_its_trials(folder, build, page):
    run(folder, build, "PFF", perturb=["runtime"])
    page.goto(write_report(folder).as_uri() + "#robustness")
    expect(page.locator(".drops")).to_contain_text("No clean run")
    run(folder, build, "PPF")
    write_report(folder)
    page.reload()
    expect(page.locator(".drops tbody tr")).to_contain_text(re.compile(r"runtime\s*66.7%\s*33.3%\s*33.3"))
    page.get_by_role("link", name="feedback handling: 2").click()
    expect(page.get_by_role("status")).to_have_text("2 of 6 trials")
    page.locator("#lines a").first.click()
    expect(page.locator(".verdict")).to_contain_text("First failing stage: feedback handling")
    expect(page.locator(".about")).to_contain_text("runtime")
    assert not page.errors


def test_a_figure_by_kind_or_level_leads_to_its_trials_and_a_trial_to_its_partner(folder, mixed, page):
    store(folder, mixed, "PPPFPP")
    page.goto(write_report(folder).as_uri())
    page.locator(".breakdown").filter(has_text="by kind").get_by_role("link", name="75.0%").click()
    expect(page.locator("#found")).to_have_text("4 of 6 trials")
    page.get_by_label("Level", exact=True).select_option("1")
    expect(page.locator("#lines .clamp")).to_contain_text(["Pile 2", "Pile 3"])
    page.get_by_role("link", name="Pile 3").click()
    expect(page.locator(".scenario")).to_contain_text("only there: the request")
    page.get_by_role("link", name=mixed.tasks[2].id).click()
    expect(page.locator("#lines .clamp")).to_contain_text(["Pile 2"])
    assert not page.errors


def test_a_folder_of_calibrations_opens_on_its_levels_and_leads_to_a_miss(folder, build, page):
    calibrated(folder, build, {1: "P", 3: "PPF", 5: "FF"}, model=MARKUP.replace(" ", "/"))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(write_report(folder).as_uri())
    expect(page.get_by_role("img", name="Pass rate against level")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("link", name="0/2").click()
    expect(page.locator("#found")).to_have_text("2 of 6 trials")
    page.locator("#lines a").first.click()
    expect(page.get_by_role("heading", name="failed: no writes")).to_be_visible()
    expect(page.locator("img, b")).to_have_count(0)
    assert not page.errors
