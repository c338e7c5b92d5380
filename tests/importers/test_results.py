"""Tables of results, as programs write them and as spreadsheets save them."""

import gzip
import json
import re

import pytest

from exectax.errors import InputError
from tests.support.importing import import_logs, raw_bytes, stored

HEADER = "arm,task_id,is_success,cost_usd,calls,duration_s\n"
PLAIN = HEADER + "a,t1,1,0.25,3,1.5\na,t2,0,1.125,12,60\nb,t1,,,,\nb,t2,1,2,0,0.5\n"
RECORDS = [
    {"arm": "a", "task_id": "t1", "is_success": True, "cost_usd": 0.25, "calls": 3, "duration_s": 1.5},
    {"arm": "a", "task_id": "t2", "is_success": 0, "cost_usd": "1.125", "calls": 12.0, "duration_s": 60, "x": [1]},
    {"arm": "b", "task_id": "t1", "is_success": None, "cost_usd": float("nan")},
    {"arm": "b", "task_id": "t2", "is_success": "yes", "cost_usd": 2, "calls": 0, "duration_s": 0.5},
]
GERMAN = (
    "Ergebnisse;;;;;\r\n\r\nArm;Task ID;Is Success;Cost (USD);Calls;Duration (s)\r\n"
    "a;t1;WAHR;0,25 $;3;1,5\r\n;;;;;\r\na;t2;FALSCH;1,125 $;12;60\r\nb;t1;;;;\r\nb;t2;WAHR;2 $;0;0,5\r\n"
    "Total;;2;3,375;;\r\n"
)
SAME_TABLE = {
    "german.csv": GERMAN.encode("utf-8-sig"),
    "excel.txt": PLAIN.replace(",", "\t").replace("0.25", "$0.25").replace("t1\t1", "t1\tTRUE").encode("utf-16"),
    "r.csv": PLAIN.replace("b,t1,,,,", '"b","t1",NA,NA,NA,NA').encode(),
    "aliases.csv": PLAIN.replace("arm,task_id,is_success", "Model,instance_id,resolved").encode(),
    "packed.csv.gz": gzip.compress(PLAIN.encode()),
    "lines.jsonl": "\n".join(map(json.dumps, reversed(RECORDS))).encode(),
    "list.json": json.dumps(RECORDS, indent=1).encode(),
}


@pytest.fixture
def table(home, tmp_path):
    def imported(content, name="scores.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return import_logs(home, tmp_path / name, **options)[0]

    return imported


def test_a_row_is_an_episode_with_what_it_states_and_no_calls(home, table):
    notes = table(PLAIN).notes
    assert stored(home, "episode", "arm", "task_id") == [("a", "t1"), ("a", "t2"), ("b", "t1"), ("b", "t2")]
    assert stored(home, "result", "status", "is_success", "stated_cost_usd", "stated_calls", "duration_ms") == [
        ("scored", True, 0.25, 3, 1500),
        ("scored", False, 1.125, 12, 60_000),
        ("ungraded", None, None, None, None),
        ("scored", True, 2, 0, 500),
    ]
    assert stored(home, "request", "call") == stored(home, "step", "step") == []
    assert "1 of 4: is_success is empty, so they are ungraded." in notes


@pytest.mark.parametrize("name", SAME_TABLE)
def test_the_same_rows_saved_another_way_add_nothing(home, table, name):
    table(PLAIN)
    before = raw_bytes(home)
    again = table(SAME_TABLE[name], name)
    assert (again.added, again.known, raw_bytes(home)) == (0, 4, before)


def test_a_rerun_of_the_same_arms_and_tasks_is_a_whole_run_of_its_own(table):
    first, second = table(PLAIN), table(PLAIN.replace("a,t1,1", "a,t1,0"))
    assert second.added == 4 and second.run_id != first.run_id


def test_trials_may_count_from_zero_and_a_family_need_be_given_only_once(home, table):
    table("arm,task_id,trial,family,suite,is_success\na,t,1,,shop,1\na,t,0,refunds,shop,0\n")
    assert stored(home, "episode", "trial") == [2, 1]
    assert stored(home, "task", "suite", "family") == [("shop", "refunds")]


def test_options_name_the_arm_and_other_headings(home, table):
    imported = table(
        "Case,Repo,OK,cost\n1,x,y,3\n", arm="mine", columns=["task_id=Case", "family=repo", "is_success=OK"]
    )
    assert imported.arms == ["mine"] and stored(home, "task", "task_id", "family") == [("1", "x")]
    assert "Ignored columns: cost." in imported.notes


def test_an_accent_typed_in_two_ways_is_one_name_and_a_count_may_have_a_thousands_mark(home, table):
    assert table(HEADER + 'caf\u00e9,t,1,,"1,500"\ncafe\u0301,u,1,,1.500\n').arms == ["caf\u00e9"]
    assert stored(home, "result", "stated_calls") == [1500, 1500]


@pytest.mark.parametrize(
    "content",
    [
        "arm,task_id,is_success,cost_usd\nm,sort,yes,1\nm,sum,no,1\nm,Total,,2\nm,Average,0.5,1\n",
        "task_id,is_success,cost_usd\nsort,yes,1\nsum,no,1\nTotal:,,2\nMean,50%,1\n",
    ],
)
def test_an_arms_totals_are_left_out_and_a_task_named_sum_is_kept(home, table, content):
    notes = table(content, arm=None if content.startswith("arm") else "m").notes
    assert stored(home, "episode", "task_id") == ["sort", "sum"]
    assert {f"Left out line {line}, which sums up other rows." for line in (4, 5)} <= set(notes)


@pytest.mark.parametrize(("separator", "point", "thousands"), [("\t", ",", "."), ("\t", ".", ","), (";", ",", ".")])
def test_a_table_that_shows_its_decimal_mark_has_thousands_with_the_other(home, table, separator, point, thousands):
    row = ["a", "t", "1", f"0{point}25", f"1{thousands}000", f"1{thousands}250"]
    table(HEADER.replace(",", separator) + separator.join(row))
    assert stored(home, "result", "stated_cost_usd", "stated_calls", "duration_ms") == [(0.25, 1000, 1_250_000)]


def test_a_plus_sign_stays_in_a_name(home, table):
    assert table("arm,suite,task_id,is_success\nCommand R+,C,t,1\nCommand R+,C++,t,0\n").arms == ["Command-R+"]
    assert stored(home, "task", "suite") == ["C", "C++"]


def test_a_columns_own_name_comes_before_an_alias(table):
    assert table("model,arm,task_id,is_success\nm,a,t,1\nm,b,t,0\n").arms == ["a", "b"]


def test_free_episodes_and_missing_tasks_are_pointed_out(home, table):
    notes = " ".join(table(HEADER + "a,t1,1,0\na,t2,1,1\nb,t1,1,1\n").notes)
    assert "b has only 1 of the 2 tasks" in notes and "1 of 3: the cost is 0, so they count as free" in notes
    assert stored(home, "result", "stated_cost_usd") == [0, 1, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Scores\narm,task_id,grade\na,t,1\n",
            "line 2: a table of results needs the column 'is_success'. This one has: arm, task_id, grade.",
        ),
        ("who,case,ok\na,t,1\n", "needs the column 'arm' and 'task_id' and 'is_success'"),
        (
            '{"arm": "a", "id": 1, "is_success": true}\n',
            "needs the column 'task_id'. This one has: arm, id, is_success.",
        ),
        ("arm,task_id,passed,resolved\na,t,1,0\n", "passed and resolved could each be 'is_success'"),
        (PLAIN + "a,t1,1,0.25,3,1.5\n", "line 6: a duplicate of line 2: the arm 'a' on the task 't1'"),
        (PLAIN + "A,t3,1\n", "line 6: is the arm 'A' the 'a' of line 2?"),
        (
            "arm,task_id,family,is_success\na,t,x,1\nb,t,y,1\n",
            "line 3: the task 't' is in the family 'y', but line 2 puts it in 'x'",
        ),
        ("arm,task_id,family,is_success\na,t,x,1\na,u,X,1\n", "line 3: is the family 'X' the 'x' of line 2?"),
        ("arm,task_id,suite,is_success\na,t,C,1\na,u,C#,1\n", "line 3: is the suite 'C#' the 'C' of line 2?"),
        (PLAIN + "a,Total,1,1.375\n", "line 6: is 'Total' a task, or a summary of other rows?"),
        (HEADER + "a,t,0.5\n", "line 2: is_success: write true or false"),
        (HEADER + "a,t,#N/A\n", "line 2: is_success: #N/A is a spreadsheet's error"),
        (HEADER + ",t,1\n", "line 2: arm: this cell is empty"),
        (HEADER + 'a,t,1,"1,250"\n', "line 2: cost_usd: 1,250 is ambiguous"),
        (HEADER + "a,t,1,€3\n", "line 2: cost_usd: expected US dollars"),
        (HEADER + "a,t,1,-3\n", "line 2: cost_usd: must be from 0"),
        (HEADER + "a,t,1,1,2.5\n", "line 2: calls: expected a whole number"),
        (HEADER + "a,t,1,1,2,0:45\n", "line 2: duration_s: expected a plain number"),
        (HEADER + "a,t,1,0,25,3,9\n", "2: a cell has no heading above it"),
        (HEADER + 'a,"t,1\nb,t,1\n', "2: not valid CSV"),
        ((HEADER + "a,café,1\n").encode("cp1252"), "not UTF-8 text"),
        (HEADER, "holds no episode"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_place_and_cause(home, table, content, message):
    with pytest.raises(InputError, match=rf"scores\.csv.*{re.escape(message)}"):
        table(content)
    assert not raw_bytes(home)


@pytest.mark.parametrize(
    ("column", "message"),
    [("famly=calls", "The names are: arm,"), ("family=repo", "names repo, but the table has: arm,")],
)
def test_a_wrong_column_option_is_refused(table, column, message):
    with pytest.raises(InputError, match=message):
        table(PLAIN, columns=[column])


def test_a_damaged_row_can_be_skipped_and_is_counted(home, table):
    assert table(PLAIN + "b,t3,maybe\n", skip_damaged=True).added == 4
    assert stored(home, "run", "skipped_lines") == [1]


def test_other_tables_in_a_folder_are_passed_over(home, tmp_path):
    (tmp_path / "scores.csv").write_text(PLAIN)
    (tmp_path / "tasks.csv").write_text("task_id,goal\nt1,Refund it\n")
    assert [each.source.path.name for each in import_logs(home, tmp_path)] == ["scores.csv"]
