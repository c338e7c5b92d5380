import pytest

from exectax.rawlog import PromptRecorder, rebuild_prompts
from exectax.records import Request

TASK = {"role": "user", "content": "Look order 1 up."}
CALL = {"id": "a", "type": "function", "function": {"name": "status", "arguments": '{"order": 1}'}}
ASKS = {"role": "assistant", "content": None, "tool_calls": [CALL]}
ANSWER = {"role": "tool", "tool_call_id": "a", "content": "open"}


@pytest.mark.parametrize(
    ("turn", "stored_messages"),
    [
        ([ASKS, ANSWER], 1),
        ([ASKS | {"content": "Let me see."}, ANSWER], 2),
        ([ASKS | {"reasoning_content": "Hm."}, ANSWER], 2),
        ([ASKS | {"tool_calls": [CALL | {"signature": "x"}]}, ANSWER], 2),
        ([ASKS, ANSWER | {"tool_call_id": "b"}], 2),
        ([ASKS | {"tool_calls": [CALL, CALL | {"id": "b"}]}, ANSWER, ANSWER | {"tool_call_id": "b"}], 3),
    ],
)
def test_a_tool_call_is_folded_into_its_answer_only_when_nothing_is_lost(turn, stored_messages):
    recorder, prompts = PromptRecorder(), {1: [TASK], 2: [TASK, *turn], 3: [TASK, *turn, *turn]}
    requests = [Request(episode_id="e", call=call) for call in prompts]
    for request in requests:
        recorder.store(request, prompts[request.call], {})

    assert rebuild_prompts(requests) == prompts
    assert len(requests[-1].added) == stored_messages
