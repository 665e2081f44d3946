"""An operation is bound only where its meaning is plain."""

import pytest

from ebench.importing.apis.binding import Binding
from ebench.importing.apis.intents import Intents, NotOrdinary
from ebench.importing.apis.operations import Operation


def operation(name, required="", route=""):
    names = required.split()
    properties = {each: {"type": "integer" if each.lower().endswith("id") else "string"} for each in names}
    method, _, path = route.partition(" ")
    return Operation(
        name, "", {"type": "object", "properties": properties, "required": names}, {}, {}, method, path
    )


def bound(domain, one, *others):
    try:
        entry = Binding(domain, one, Intents(domain, [one, *others]).of(one)).entry()
    except NotOrdinary:
        return None
    return f"{entry['kind']} {entry['table']}"


@pytest.mark.parametrize(
    ("name", "required", "route", "expected"),
    [
        ("jobs.list", "", "", "list jobs"),
        ("getAllJobs", "", "", "list jobs"),
        ("get_company_jobs", "company_id", "", "list jobs"),
        ("list_jobs_by_status", "status", "", "list jobs"),
        ("get_company_by_name", "name", "", "get companies"),
        ("set_job_status", "job_id status", "", "update jobs"),
        ("remove_skill_from_job", "skill_id job_id", "", "delete job_skills"),
        ("a", "id", "get /v2/companies/{id}/jobs", "list jobs"),
        ("a", "q", "get /companies/search", "search companies"),
        ("getCompanyJob", "companyJobId", "get /companyjobs/{companyJobId}", "get jobs"),
        ("updateJobStatus", "jobId status", "put /jobstatuses/{jobId}", None),
        ("list_jobs_with_no_skills", "", "", None),
        ("list_open_jobs", "", "", None),
        ("undo_delete_job", "job_id", "", None),
        ("remove_job_from_company", "job_id company_id", "", None),
        ("delete_jobs", "status", "", None),
        ("create_job", "title", "", None),
        ("get_job", "job_id token", "", None),
        ("getCurrentCompany", "", "get /company", None),
        ("archiveJob", "id", "delete /jobs/{id}", None),
        ("a", "id", "get /jobs/{id}/history", None),
    ],
)
def test_what_a_name_or_a_path_says(rest, name, required, route, expected):
    assert bound(rest.domain, operation(name, required, route)) == expected


def test_a_prefix_that_most_tools_share_is_passed_over(rest):
    one = operation("acme_list_jobs")
    assert bound(rest.domain, one) is None
    assert bound(rest.domain, one, operation("acme_get_job")) == "list jobs"


def test_a_plain_column_takes_the_values_of_the_enum_that_writes_it(rest):
    assert rest.domain.tables["jobs"].columns["status"].values == ("draft", "open", "filled")


@pytest.mark.parametrize(
    ("defaults", "order"),
    [
        ({"sort": "-title"}, ["-title"]),
        ({"orderBy": "status desc, title asc"}, ["-status", "title"]),
        ({"sort": ["title:desc"]}, ["-title"]),
        ({"sort_by": "title", "order": "DESC"}, ["-title"]),
        ({"sort": "title", "direction": "asc"}, ["title"]),
        ({"sort": "relevance", "direction": "desc"}, None),
        ({"sort": None}, None),
    ],
)
def test_a_list_comes_in_the_order_that_its_defaults_promise(rest, defaults, order):
    properties = {name: {"default": value} for name, value in defaults.items()}
    listing = Operation("list_jobs", "", {"type": "object", "properties": properties})
    entry = Binding(rest.domain, listing, Intents(rest.domain, [listing]).of(listing)).entry()
    assert entry.get("sort") == order
