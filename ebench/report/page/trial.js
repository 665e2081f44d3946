const DIAGNOSES = new Map([
  ["no writes", "The agent changed nothing."],
  ["partial", "Some expected changes are missing, and nothing else was changed."],
  ["extra writes", "Every expected change was made, and others too."],
  ["wrong values", "Some changes are missing and some are unexpected."],
]);
const ANSWER_DIAGNOSES = new Map([
  ["no answer", "The agent submitted no answer."],
  ["wrong answer", "The answer is not the one expected."],
  ["extra writes", "The agent changed data, which a question does not allow."],
]);
const ALWAYS_SHOWN = ["turns", "calls"];

function factView([name, value]) {
  let text = typeof value === "number" ? number(value) : String(value);
  if (name === "cost") text = `$${value.toLocaleString("en", { maximumSignificantDigits: 3 })}`;
  if (name === "ended_at") text = `${value.slice(0, 16).replace("T", " ")} UTC`;
  return el("div", el("dt", words(name)), el("dd", name === "stop_reason" ? words(text) : text));
}

function verdictView(trial) {
  const { outcome, why } = trial;
  const question = trial.build.kind === "question";
  const explanation = {
    passed: question ? "The answer is right, and nothing was changed." : "The changes are exactly those expected.",
    failed: question
      ? ANSWER_DIAGNOSES.get(why) ?? "The answer is that of this known mistake."
      : DIAGNOSES.get(why) ?? "The changes are exactly those of this known mistake.",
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
  return [
    detail.outdated && el("p.notice", "Today's grader passes this trial. ", el("code", "ebench regrade"), " updates the scores."),
    error && el("div.notice", el("strong", "Error"), el("pre", error)),
    detail.breaches?.length > 0 && [el("h3", "Criteria not met"), linesView(detail.breaches)],
    Object.entries(detail.task ?? {}).map(([heading, lines]) => folded("details.card", heading, () => linesView(lines))),
    detail.answers && answersView(detail.answers),
    (!detail.answers || detail.diff.faults.length > 0) && diffView(detail.diff),
    el("h3", "Effort"),
    el("dl.facts.card", Object.entries(facts).filter(([name, value]) => value !== 0 || ALWAYS_SHOWN.includes(name)).map(factView)),
    transcriptView(detail.messages),
    detail.inner_calls?.length > 0 &&
      folded("details.card", `${counted(detail.inner_calls.length, "call")} from code`, () => linesView(detail.inner_calls)),
  ];
}

function linesView(lines) {
  return el("ul", lines.map((line) => el("li.prose", line)));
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
      link("a", "trials", { build: build.id, text: task }, task), " ", marks(trial),
      el("small", el("code", `ebench trial ${trial.id}`))),
    task in build.retired ? el("p.notice", `The task is retired, so no score counts this trial: ${build.retired[task]}`) : "",
    el("h3", "Instruction ", trial.capabilities.map((name) => el("span.tag", words(name)))),
    el("p.card.prose", trial.instruction),
    body,
  );
  body.replaceChildren(el("div", detailView(await detailOf(trial))));
}
