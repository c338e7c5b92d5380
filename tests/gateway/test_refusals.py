import pytest

from tests.gateway.apis import arm_on, request, run_program
from tests.support.bench import lookups, run
from tests.support.own_agent import write_agent

EMBED = "post('/v1/embeddings', {})"
HEALTH = "post('/health', None)"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
SEARCH = "post(*{})".format(request("responses", tools=[{"type": "web_search"}]))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (f"{EMBED}; sys.exit(1)", "POST /v1/embeddings"),
        (f"{EMBED}; chat(); print('I could not search.')", "POST /v1/embeddings"),
        (f"while True: {EMBED}", "POST /v1/embeddings"),
        (f"{SEARCH}; sys.exit(1)", "tools of type web_search can't be translated for groq/a"),
        (f"post('/v1/responses', None, {UPGRADE}); sys.exit(1)", "/v1/responses"),
        ("chat(n=2); sys.exit(1)", "n must be 1"),
        ("chat(); post('/v1/responses/resp_1', None); sys.exit(1)", "GET /v1/responses/resp_1"),
        ("post('/v1/messages', {}, {'Authorization': 'Bearer mine'}); print('Error')", "ANTHROPIC_API_KEY"),
    ],
)
def test_a_failure_after_a_request_that_the_gateway_refused_stops_the_arm_with_the_cause(
    tmp_path, provider, code, cause
):
    ran, _ = run_program(tmp_path, provider, arm_on("groq", provider, concurrency=1), code, tasks=lookups(2))

    assert (ran.result.status, ran.result.is_success) == ("stopped", None)
    assert cause in ran.stopped["a"]


@pytest.mark.parametrize(
    ("code", "is_success"),
    [
        (f"{EMBED}; print('open')", True),
        ("ENV['EXECTAX_MCP_URL'] += '/'; print(tool('status', order='1').split()[3].strip(','))", True),
        (f"{HEALTH}; chat(); sys.exit(1)", False),
        ("chat(); post('/api/event_logging/batch', {}); sys.exit(1)", False),
        ("chat(messages='Hello'); sys.exit(1)", False),
    ],
)
def test_a_refusal_that_did_no_harm_or_was_the_programs_own_doing_leaves_it_scored(
    tmp_path, provider, code, is_success
):
    ran, _ = run_program(tmp_path, provider, {}, code)

    assert (ran.result.status, ran.result.is_success, ran.stopped) == ("scored", is_success, {})


@pytest.mark.slow
def test_a_program_that_times_out_while_we_hold_its_request_is_not_scored(tmp_path, provider):
    code = """
        if not os.path.exists(__file__ + ".tried"):
            open(__file__ + ".tried", "w").close()
            chat()
            chat(timeout=2)
        print("open")
    """
    ran = run(write_agent(tmp_path, provider, code, {"requests_per_minute": 15}))

    assert ran.values("result", "status") == ["void", "scored"]
    assert "the arm's pace held" in ran.values("result", "detail")[0]
