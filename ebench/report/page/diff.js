const FAULTS = { wrong: "with wrong values", missing: "missing", unexpected: "unexpected" };
const FIRST_CHANGES = 8;

function valueView([text, name]) {
  return [el("code", text), name && [" ", el("span.name", name)]];
}

function changeView(change, side, kind) {
  if (!change) return el(`div.change.absent.${side}`, side === "actual" ? "Not made" : "Not asked for");
  const cells = change.cells.map((cell) =>
    el(
      cell.wrong ? "div.differs" : "div",
      el("dt", cell.column),
      el("dd", cell.was && [el("span.muted", valueView(cell.was)), " → "],
        cell.free ? el("span.muted", "any text") : valueView(cell.value),
        cell.mentions && el("span.muted", ` that mentions ${cell.mentions.join(", ")}`),
        cell.left_out && el("span.muted", ` leaves out ${cell.left_out.join(", ")}`)),
    ));
  const title = el("p", el("span.op", change.op), " ", el("strong", change.table),
    change.name && [" ", el("span.name", change.name)], kind && el("span.tag", kind));
  return el(`div.change.${side}`, title, el("dl", cells));
}

function pairsView(pairs) {
  const view = ({ kind, expected, actual }) =>
    el(`div.pair.${kind ?? "agreed"}`,
      changeView(expected, "expected", kind === "missing" && kind),
      changeView(actual, "actual", { wrong: "wrong values", unexpected: kind }[kind]));
  const rest = pairs.slice(FIRST_CHANGES);
  return [
    pairs.slice(0, FIRST_CHANGES).map(view),
    rest.length > 0 && folded("details", `${number(rest.length)} more ${FAULTS[rest[0].kind] ?? ""}`, () => rest.map(view)),
  ];
}

function answersView({ expected, given, right }) {
  const side = (lines, name) =>
    lines?.length
      ? el(`div.change.${name}`, lines.map((line) => el(right ? "div.prose" : "div.prose.differs", line)))
      : el(`div.change.absent.${name}`, lines ? "An empty list" : "No answer");
  return el("div.answers", el("h3", "Answer"), el("div.pair.heads", el("h4", "Expected"), el("h4", "Given")),
    el("div.pair", side(expected, "expected"), side(given, "actual")));
}

// Where other changes are allowed too, the two sides do not line up.
function diffView({ faults, expected, actual }, allowing) {
  const heads = () => el("div.pair.heads", el("h4", "Expected"), el("h4", "Actual"));
  const kinds = Object.keys(FAULTS).map((kind) => faults.filter((fault) => fault.kind === kind)).filter((each) => each.length);
  const agreed = Array.from({ length: Math.max(expected.length, actual.length) }, (_, index) => ({
    expected: expected[index], actual: actual[index],
  }));
  const right = allowing ? "as expected or allowed" : "as expected";
  const rightView = () =>
    allowing ? el("div.pair", actual.map((change) => changeView(change, "actual"))) : [heads(), pairsView(agreed)];
  const counts = kinds.map((each) => `${number(each.length)} ${FAULTS[each[0].kind]}`);
  return el("div.diff",
    el("h3", "Changes ", el("small", [...counts, `${number(actual.length)} ${right}`].join(", "))),
    kinds.length > 0 && [heads(), kinds.map(pairsView)],
    agreed.length > 0 &&
      folded("details", `${counted(actual.length, "change")} made ${right}`, rightView, !faults.length));
}
