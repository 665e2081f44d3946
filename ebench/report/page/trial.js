const DIAGNOSES = new Map([
  ["no writes", "The agent changed nothing."],
  ["partial", "Some expected changes are missing, and nothing else was changed."],
  ["extra writes", "No expected change is missing, but the agent made changes that the task does not allow."],
  ["wrong values", "Some changes are missing and some are unexpected."],
  ["forbidden call", "The agent made a call that the task forbids."],
  ["not declined", "The agent did not decline a request that a rule forbids."],
  ["wrong rule", "The agent declined a request, but under another rule than the one that applies."],
  ["wrongly declined", "The agent declined a request that it should have carried out."],
  ["did not ask", "The agent acted on a guess, where only the user knew what was meant."],
  ["asked needlessly", "The agent stopped to ask, though the user had said all that it needed."],
  ["broken constraint", "The result breaks a constraint of the goal."],
  ["not the best", "The result meets the goal's constraints, but a better one is possible."],
  ["no answer", "The agent submitted no answer."],
  ["wrong answer", "The answer is not the one expected."],
  ["not told", "The closing message leaves out a value that the user asked for."],
  ["wrongly told", "The closing message gives a value that is wrong."],
]);
const OPEN_LINES = 12;
const ALWAYS_SHOWN = ["turns", "calls"];

function factView([name, value]) {
  let text = typeof value === "number" ? number(value) : String(value);
  if (name === "cost") text = `$${value.toLocaleString("en", { maximumSignificantDigits: 3 })}`;
  if (name === "ended_at") text = `${value.slice(0, 16).replace("T", " ")} UTC`;
  return el("div", el("dt", words(name)), el("dd", name === "stop_reason" ? words(text) : text));
}

function verdictView(trial) {
  const { outcome, why } = trial;
  const explanation = {
    passed: "The agent met every criterion of the task.",
    failed: DIAGNOSES.get(why) ?? "The result is exactly that of this known mistake.",
    not_evaluated: "The trial broke off through no fault of the agent, so it counts neither way.",
  }[outcome];
  return el(`div.verdict.${outcome}`, el("h2", words(outcome), why && `: ${whyOf(trial)}`), el("p", explanation),
    trial.stage && el("p", "First failing stage: ", el("strong", words(trial.stage))));
}

function detailView(detail) {
  if (!detail) {
    return el("p.notice", `This trial's transcript and changes are in the folder ${data.files}, which is not beside ` +
      "this file, or has changed since. Reload the page, ask its sender for the folder, or run ", el("code", "ebench report"), ".");
  }
  const { error, ...facts } = detail.facts;
  const { Events, ...rest } = detail.task; // An event often explains a miss, so it is not folded away.
  return [
    detail.first_wrong && [el("h3", "First wrong decision"), el("p.card.prose.first-wrong", detail.first_wrong)],
    detail.outdated && el("p.notice", "Today's grader passes this trial. ", el("code", "ebench regrade"), " updates the scores."),
    error && el("div.notice", el("strong", "Error"), el("pre", error)),
    detail.breaches.length > 0 &&
      [el("h3", "Criteria not met"), el("ul.card.breaches", detail.breaches.map((line) => el("li.prose", line)))],
    Object.entries({ ...(Events && { Events }), ...detail.course }).map(([heading, lines]) =>
      [el("h3", heading), el("ul.card.course", lines.map((line) => el("li.prose", line)))]),
    scenarioView(rest),
    detail.answers && answersView(detail.answers),
    (!detail.answers || detail.diff.faults.length + detail.diff.actual.length > 0) && diffView(detail.diff, "Allowed" in detail.task),
    el("h3", "Effort"),
    el("dl.facts.card", Object.entries(facts).filter(([name, value]) => value !== 0 || ALWAYS_SHOWN.includes(name)).map(factView)),
    transcriptView(detail.messages),
    detail.inner_calls.length > 0 &&
      folded("details.card", `${counted(detail.inner_calls.length, "call")} from code`,
        () => el("ol.inner", detail.inner_calls.map((line) => el("li", el("pre", line))))),
  ];
}

function scenarioView(sections) {
  const count = Object.values(sections).flat().length;
  const section = ([heading, lines]) => el("div", el("dt", heading), el("dd", lines.map((line) => el("pre", line))));
  return count > 0 &&
    folded("details.card", "Scenario and criteria", () => el("dl.scenario", Object.entries(sections).map(section)), count <= OPEN_LINES);
}

async function showTrial(section, { id, of, ...filters }) {
  const trial = allTrials().find((each) => each.id === id && (!of || each.build.id === of));
  const found = matching(filters);
  const index = found.indexOf(trial);
  const page = index >= PAGE_SIZE && Math.floor(index / PAGE_SIZE) + 1;
  const back = link("a", "trials", { ...filters, page }, "← Trials");
  if (!trial) return section.replaceChildren(el("div.bar", back), el("p.notice", "This report holds no such trial."));
  const step = (other, text) => (index >= 0 && other ? trialLink("a.button", other, filters, text) : el("span.button.muted", text));
  const { build, listing, task_id: task } = trial;
  const body = el("div", el("p.muted", "Loading…"));
  section.replaceChildren(
    el("div.bar", back, el("span.steps", index >= 0 && el("span.muted", `${number(index + 1)} of ${number(found.length)}`),
      step(found[index - 1], "Previous"), step(found[index + 1], "Next"))),
    verdictView(trial),
    el("p.about", agentView(listing), ` on ${build.domain} · trial ${trial.trial} of task `,
      link("a", "trials", { build: build.id, text: task }, task), " ", sortView(trial), marks(trial),
      trial.pair && [" partner ", link("a", "trials", { agent: listing.agent, label: listing.label, build: build.id, text: trial.pair }, trial.pair)],
      el("small", el("code", `ebench trial ${trial.id}`))),
    task in build.retired ? el("p.notice", `The task is retired, so no score counts this trial: ${build.retired[task]}`) : "",
    el("h3", "Instruction ", trial.capabilities.map((name) => el("span.tag", words(name)))),
    el("p.card.prose", trial.instruction),
    body,
  );
  body.replaceChildren(el("div", detailView(await detailOf(trial))));
}
