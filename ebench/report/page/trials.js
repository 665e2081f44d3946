const PAGE_SIZE = 50;
const builds = new Map(data.builds.map((build) => [build.id, build]));
const form = byId("filters");
let trials;

function allTrials() {
  trials ??= data.listings.flatMap((listing) => {
    const build = builds.get(listing.build);
    return listing.lines.map((line) => {
      const trial = { listing, build };
      data.line.forEach((name, index) => (trial[name] = line[index]));
      [trial.instruction, trial.capabilities, trial.kind, trial.level, trial.pair, trial.products] = build.tasks[trial.task_id];
      return trial;
    });
  });
  return trials;
}

const whyOf = (trial) => (trial.outcome === "not_evaluated" ? words(trial.why) : trial.why);

function matching({ agent, label, build, kind, level, products, capability, outcome, stage, text }) {
  const ids = build && build.split(", ");
  const sought = text?.trim().toLowerCase();
  return allTrials().filter((trial) =>
    (!agent || trial.listing.agent === agent) &&
    (!label || trial.listing.label === label) &&
    (!ids || ids.includes(trial.build.id)) &&
    (!kind || trial.kind === kind) &&
    (!level || trial.level === Number(level)) &&
    (!products || trial.products === Number(products)) &&
    (!capability || trial.capabilities.includes(capability)) &&
    (!outcome || trial.outcome === outcome) &&
    (!stage || trial.stage === stage) &&
    (!sought || [trial.id, trial.task_id, whyOf(trial), trial.instruction].some((each) => each.toLowerCase().includes(sought))));
}

function agentView(listing) {
  const tags = [listing.baseline && "scripted", listing.mode, listing.label !== data.default_label && listing.label];
  return [el("span.agent", listing.name), tags.map((tag) => tag && [" ", el("span.tag", tag)]),
    listing.perturb && [" ", el("span.tag.warning", listing.perturb)]];
}

function marks({ build, task_id: task, counted }) {
  const left = task in build.retired ? "retired" : !counted && "not in the score";
  return [build.kind === "question" && "question", build.real_data && "real data", !build.current && `build ${build.id}`, left]
    .map((mark) => mark && [el("span.tag.warning", mark), " "]);
}

function sortView({ build, kind, level }) {
  return [kind !== build.kind && kind, level && `level ${level}`].map((mark) => mark && [el("span.tag", mark), " "]);
}

function trialLink(selector, trial, filters, text) {
  return link(selector, "trial", { id: trial.id, of: trial.build.id, ...filters }, text);
}

function lineView(trial, filters) {
  return el("tr",
    el("td", el(`span.tag.${trial.outcome}`, words(trial.outcome))),
    el("td.task", trialLink("a.clamp", trial, filters, trial.instruction),
      el("small", `${trial.build.domain} · ${trial.task_id} · trial ${trial.trial} `, sortView(trial), marks(trial))),
    el("td", agentView(trial.listing)),
    el("td.why", whyOf(trial), trial.stage && el("small", `stage: ${words(trial.stage)}`)),
    el("td.number", trial.turns),
    el("td.number", trial.calls));
}

function buildName(id) {
  const build = builds.get(id);
  if (build?.kind === "pool") return `${build.domain} (calibration: ${Object.values(build.tasks)[0][2]})`;
  return !build ? id : build.current ? build.domain : `${build.domain} (build ${id})`;
}

function prepareFilters() {
  const tasks = data.builds.flatMap((build) => Object.values(build.tasks));
  const options = {
    agent: data.listings.map((each) => [each.agent, `${each.name} (${each.baseline ? "scripted, " : ""}${each.mode}${each.perturb && `, ${each.perturb}`})`]),
    label: data.listings.map((each) => [each.label, each.label]).sort(),
    build: data.builds.map(({ id }) => [id, buildName(id)]),
    kind: tasks.map(([, , kind]) => [kind, kind]).sort(),
    level: tasks.map(([, , , level]) => level).filter(Boolean).sort((a, b) => a - b).map((level) => [level, level]),
    products: tasks.map((task) => task[5]).filter(Boolean).sort().map((count) => [count, count]),
    capability: tasks.flatMap(([, names]) => names).sort().map((name) => [name, words(name)]),
    outcome: ["failed", "passed", "not_evaluated"].map((name) => [name, words(name)]),
    stage: data.stages.map((name) => [name, words(name)]),
  };
  for (const [name, pairs] of Object.entries(options)) {
    for (const [value, text] of new Map(pairs)) form.elements[name].add(new Option(text, value));
  }
  for (const name of ["label", "kind", "level", "products"]) form.elements[name].parentElement.hidden = form.elements[name].length <= 2;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const filters = Object.fromEntries(new FormData(form));
    history.replaceState(null, "", address("trials", filters));
    listTrials(filters);
  });
}

function showTrials(section, filters) {
  for (const field of form.elements) {
    const value = filters[field.name] ?? "";
    // An overall score links to several builds at once.
    if (field.options && ![...field.options].some((option) => option.value === value)) {
      field.add(new Option(value.split(", ").map(buildName).join(", "), value));
    }
    field.value = value;
  }
  listTrials(filters);
}

function listTrials({ page: asked, ...filters }) {
  const found = matching(filters);
  const pages = Math.ceil(found.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(pages, parseInt(asked) || 1));
  const total = counted(allTrials().length, "trial");
  const filtered = Object.values(filters).some(Boolean);
  byId("found").textContent = filtered ? `${number(found.length)} of ${total}` : total;
  byId("clear").hidden = !filtered;
  byId("listed").hidden = !found.length;
  byId("lines").replaceChildren(...found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((trial) => lineView(trial, filters)));
  const step = (to, text) => (to >= 1 && to <= pages ? link("a.button", "trials", { ...filters, page: to }, text) : el("span.button.muted", text));
  byId("pages").hidden = pages < 2;
  byId("pages").replaceChildren(step(page - 1, "Previous"), el("span.muted", `Page ${page} of ${pages}`), step(page + 1, "Next"));
}
