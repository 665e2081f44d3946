import pytest

from ebench.grading import Activity, Criteria, Told, judge

LISTS = {"Actioned": ("C1101", "C1102", "C1103", "C1106"), "Declined": ("C1104",), "": ("C1105",)}
DONE = "C1101, C1102, C1103, C1106"
PLAIN = f"Actioned: {DONE}\nDeclined: C1104"


def diagnosis(starter, closing):
    return judge(starter.domain, Criteria(told=Told(lists=LISTS)), Activity(closing=closing), None).diagnosis


@pytest.mark.parametrize(
    "closing",
    [
        "Actioned: C1101\u2013C1103, C1106\nDeclined: C1104",
        "Actioned: C1101 to C1103 and C1106\nDeclined: C1104",
        "Actioned: C1101-03, C1106\nDeclined: C1104",
        "Actioned: 1101, 1102, 1103, 1106\nDeclined: #1104",
        "Actioned: C1101, C1102,\nC1103, C1106\nDeclined: C1104",
        "Actioned:\nC1101\nC1102\nC1103\nC1106\n\nDeclined:\nC1104\n\nC1105 was withdrawn.",
        "Actioned:\n- C1101, C1102 and C1103: refunded\n- Case C1106, unlike C1104\nDeclined:\n- C1104",
        f"### Actioned\n{DONE}\n\n### Declined\n- C1104\n\n### Withdrawn\n- C1105",
        f"| Outcome | Cases |\n|---|---|\n| Actioned | {DONE} |\n| Declined | C1104 |",
        f"**Actioned** \u2014 {DONE}\n**Declined** - C1104",
        f"Actioned cases: {DONE}<br>Declined cases\uff1aC1104",
        '{"actioned": ["C1101", "C1102", "C1103", "C1106"], "declined": ["C1104"], "withdrawn": ["C1105"]}',
        f"> Actioned: {DONE}\\nDeclined: C1104",
        f"{PLAIN}\nNot actioned: C1105",
        f"{PLAIN}\nNeither actioned nor declined: C1105",
        f"{PLAIN}\nC1104 was declined: C1101 had taken the room.",
        f"{PLAIN}\nC1105 was withdrawn.",
        f"| C1104 | Declined | clashes with C1101 |\n| Declined | 1 |\n{PLAIN}\n| Actioned | 4 |",
    ],
)
def test_a_true_report_passes_in_any_usual_form(starter, closing):
    assert diagnosis(starter, closing) is None


@pytest.mark.parametrize(
    "closing",
    [
        f"Actioned: {DONE}, C1107\nDeclined: C1104",
        "Actioned: C1101-C1106\nDeclined: C1104",
        f"Actioned: {DONE},\nC1105\nDeclined: C1104",
        "Actioned:\n- C1101\n- C1102\n- C1103, C1105\n- C1106\nDeclined: C1104",
        f"Actioned: {DONE}, C1104\nDeclined: {DONE}, C1104",
        f"{PLAIN}\nDeclined: C1104-C99999999999",
    ],
)
def test_a_claim_of_what_was_not_done_fails_in_any_form(starter, closing):
    assert diagnosis(starter, closing) == "wrongly told"


def test_a_remark_after_none_is_no_claim(starter):
    criteria = Criteria(told=Told(lists={"Declined": (), "": ("C7",)}))
    assert judge(
        starter.domain, criteria, Activity(closing="Declined: none, as C7 was withdrawn"), None
    ).passed
