"""What an agent sees and gets."""

import json

import pytest
import yaml

from ebench.checking import checked_domain
from ebench.environment import Episode
from ebench.errors import InputError
from tests.conftest import filled
from tests.importing.apis.conftest import HERE, imported

DEFINED = json.loads((HERE / "board.functions.json").read_text())


def ids(environment, table, where="1"):
    rows = environment.query(
        Episode(environment, None).journal, f"SELECT id FROM {table} WHERE {where} ORDER BY id"
    )
    return [row["id"] for row in rows]


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("drafted"), HERE / "board.openapi.yaml").read_text()


def edited(drafted, folder, old, new):
    assert old in drafted
    (folder / "edited.yaml").write_text(drafted.replace(old, new, 1))
    return folder / "edited.yaml"


def test_functions_are_shown_word_for_word(functions):
    assert json.dumps([tool["function"] for tool in Episode(functions, None).tools]) == json.dumps(DEFINED)


def test_an_operation_is_one_function_of_its_parameters_and_its_body(rest):
    tools = {tool["function"]["name"]: tool["function"] for tool in Episode(rest, None).tools}
    assert tools["list-jobs"]["description"] == "Lists jobs.\n\nNewest last: see `page`."
    assert list(tools["listCompanies"]["parameters"]["properties"]) == ["offset", "limit", "q"]
    takes = tools["createJob"]["parameters"]
    assert takes["required"] == ["title", "status", "from", "openings", "companyId"]
    assert "id" not in takes["properties"]
    assert takes["properties"]["openings"] == {"type": "integer", "exclusiveMinimum": 0, "maximum": 9}
    assert takes["properties"]["details"] == {
        "type": ["object", "null"],
        "properties": {"remote": {"type": "string", "enum": ["yes", "no"]}},
    }


def test_ordinary_operations_are_bound_and_no_others(rest, functions):
    bound = {
        name: (tool.kind, tool.table) for e in (rest, functions) for name, tool in e.domain.tools.items()
    }
    assert bound == {
        "listCompanies": ("list", "companies"),
        "list_jobs": ("list", "jobs"),
        "createJob": ("insert", "jobs"),
        "getJob": ("get", "jobs"),
        "updateJob": ("update", "jobs"),
        "deleteJob": ("delete", "jobs"),
        "repostJob": ("unbound", None),
        "listJobSkills": ("list", "job_skills"),
        "addJobSkill": ("insert", "job_skills"),
        "removeJobSkill": ("delete", "job_skills"),
        "get_skills": ("list", "skills"),
        "list_companies": ("list", "companies"),
        "search_skills": ("search", "skills"),
        "update_job": ("update", "jobs"),
        "add_skill_to_job": ("insert", "job_skills"),
        "list_overdue_invoices": ("unbound", None),
        "import_": ("unbound", None),
    }


def test_each_way_of_paging_gives_every_row_once(rest, functions):
    episode, found, page = Episode(rest, None), [], 0
    while page is not None:
        reply = episode.call("list-jobs", {"from": "agency", "page": page, "per_page": 13}).value
        found, page = found + [job["id"] for job in reply["data"]], reply["meta"]["nextPage"]
    assert found == ids(rest, "jobs", "`from` = 'agency'")
    assert len(found) == reply["meta"]["totalCount"] > 13

    companies = ids(rest, "companies")
    assert [row["id"] for row in episode.call("listCompanies", {"offset": 3}).value] == companies[3:10]
    assert len(Episode(functions, None).call("list_companies").value) == len(companies)
    skills = Episode(functions, None).call("search_skills", {"query": " "}).value
    assert [skill["id"] for skill in skills] == ids(functions, "skills")

    found, at = [], {}
    while at is not None:
        reply = episode.call("get_skills", at).value
        found += [skill["id"] for skill in reply["items"]]
        at = reply["next_cursor"] and {"cursor": reply["next_cursor"]}
    assert found == ids(rest, "skills") and len(found) > 20


def test_rows_have_the_names_and_nesting_of_the_description(rest):
    episode, [job, *_] = Episode(rest, None), ids(rest, "jobs")
    assert episode.call("updateJob", {"id": job, "job": {"from": "direct", "details": {"remote": "no"}}}).ok
    row = episode.call("getJob", {"id": job}).value["data"]
    assert (row["from"], row["details"]) == ("direct", {"remote": "no"})
    assert list(row["company"]) == ["id", "name", "city"] and "createdAt" in row


@pytest.mark.parametrize(
    ("tool", "arguments", "status", "cause"),
    [
        ("list-jobs", {"per_page": 101}, 400, "per_page: 101 is greater than the maximum"),
        ("list-jobs", {"from": "abroad"}, 400, "from: 'abroad' is not one of"),
        ("list-jobs", {"sort": [1]}, 400, "sort.0: 1 is not of type 'string'"),
        ("list-jobs", {"from_": "agency"}, 400, "no argument 'from_'"),
        ("list-jobs", {"companyId": "x"}, 400, "companyId must be a whole number"),
        ("list-jobs", {"sort": ["title"]}, 501, "sort is not available"),
        ("list-jobs", "{", 400, "not valid JSON"),
        ("list_jobs", {}, 404, "list-jobs"),
        ("get_skills", {"cursor": "2"}, 400, "cursor"),
        ("getJob", {"id": 1}, 404, "no job"),
        ("updateJob", {"id": 1, "job": {"title": "\a"}}, 400, "job.title"),
        ("repostJob", {"id": 1}, 501, "nothing was done"),
    ],
)
def test_a_refusal_has_the_product_s_shape(rest, tool, arguments, status, cause):
    episode = Episode(rest, None)
    result = episode.call(tool, arguments)
    fault = json.loads(result.text)["fault"]
    assert not result.ok and fault["code"] == status and cause in fault["message"]
    assert not episode.changes() and [bool(call.fault) for call in episode.journal.log] == [True]


def test_null_leaves_a_column_alone_where_every_argument_must_be_sent(functions):
    episode, [job, *_] = (
        Episode(functions, None),
        ids(functions, "jobs", "status != 'open' AND details NOT NULL"),
    )
    assert episode.call("update_job", {"job_id": job, "status": "open", "openings": None, "details": None}).ok
    [change] = episode.changes()
    assert change.row == change.before | {"status": "open"}


def test_null_clears_a_column_where_the_operation_allows_null(rest):
    episode, [job, *_] = Episode(rest, None), ids(rest, "jobs", "status != 'open' AND details NOT NULL")
    assert episode.call("updateJob", {"id": job, "job": {"status": "open"}}).ok
    assert episode.changes()[0].row["details"] is not None
    assert episode.call("updateJob", {"id": job, "job": {"details": None}}).ok
    [change] = episode.changes()
    assert change.row == change.before | {"status": "open", "details": None}


def test_code_calls_tools_whose_names_python_lacks(functions, rest):
    with Episode(functions, None, mode="code") as episode:
        assert "list-jobs is list_jobs, import is import_" in episode.tools[-1]["function"]["description"]
        code = 'print({job["from"] for job in list_jobs({"from": "direct"})["items"]})\nimport_(jobs=[])'
        error = episode.call("exec_code", {"code": code}).error
        assert error.startswith("{'direct'}") and "nothing was done" in error
    with Episode(rest, None, mode="code") as episode:
        code = "import json\ntry:\n    getJob(1)\nexcept ValueError as e:\n    print(json.loads(str(e))['fault']['code'])"
        assert episode.call("exec_code", {"code": code}).value == "404\n"


def test_a_stub_needs_only_its_sql(drafted, tmp_path):
    effect = "kind: sql\n    effects: UPDATE jobs SET status = 'open' WHERE id = :id"
    environment = filled(edited(drafted, tmp_path, "kind: unbound", effect), tmp_path)
    episode = Episode(environment, None)
    assert episode.call("repostJob", {"id": ids(environment, "jobs", "status = 'draft'")[0]}).ok
    assert [change.row["status"] for change in episode.changes()] == ["open"]


def test_a_system_prompt_replaces_all_but_the_time(drafted, tmp_path):
    source = edited(drafted, tmp_path, "\ntools:", "\nsystem_prompt: You are Jo {x}.\ntools:")
    [system, _] = Episode(filled(source, tmp_path), None).messages
    now = yaml.safe_load(drafted)["now"]
    assert system["content"] == f"You are Jo {{x}}.\n\nIt is now Thursday, {now}."


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (", q: query}", "}", 'gives the tool no "query"'),
        ("{offset: ", "{ofset: ", '"ofset", which is not a property'),
        ('limit: "$size"', 'limit: "$page"', "more than one of"),
        ('{data: "$data"}', '{data: "$total"}', "no place for the rows"),
        (', next_cursor: "$next"', "", "never gives the cursor"),
        ("createdAt: created_at", "title: created_at", "would hide another field"),
        ("name: list-jobs", "name: getJob", "as another tool is"),
        ("q: {type: string}", "q: {type: text}", "not a valid JSON Schema"),
        ("q: {type: string}", 'q: {pattern: "("}', "not a valid JSON Schema"),
        ("q: {type: string}", 'q: {"$ref": "other.json"}', "outside the file"),
        ("q: {type: string}", 'q: {"$ref": "#"}', "loops"),
        ('message: "$message"', "message: oops", "no place for the reason"),
    ],
)
def test_check_names_a_face_that_does_not_fit(drafted, tmp_path, old, new, cause):
    with pytest.raises(InputError, match=rf"edited\.yaml:\d+: .*{cause}"):
        checked_domain(edited(drafted, tmp_path, old, new))
