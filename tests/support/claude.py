"""A script for ScriptedProvider that keeps Claude's rules on thinking blocks and on its prompt cache.

platform.claude.com/docs/en/build-with-claude/preserved-thinking: a block is valid while the system prompt, the tools
and the messages before it are unchanged. Cache marks may move, and thinking may be cut from the end but leave no gap.
platform.claude.com/docs/en/build-with-claude/prompt-caching: an entry is written only at a mark, of which a request
takes four, and is looked for up to 20 blocks before one.
"""

import json

from tests.support.provider import Tokens, fail

LOOKBACK_BLOCKS = 20


class Claude:
    def __init__(self, *replies):
        self.replies = iter(replies)
        self.cached = []
        """For each request, the blocks that were read from the cache."""
        self.written = []
        """For each request, the blocks that were written to it."""
        self._entries = set()
        self._prefixes = {}

    def __call__(self, request):
        marked = _blocks(request.json)
        blocks = [json.dumps({key: value for key, value in b.items() if key != "cache_control"}) for b in marked]
        for index, block in enumerate(marked):
            if block.get("type") == "thinking" and self._prefixes[block["thinking"]] != blocks[:index]:
                return _invalid(
                    "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
                )
        ends = [index + 1 for index, block in enumerate(marked) if "cache_control" in block]
        if len(ends) > 4:
            return _invalid("A maximum of 4 blocks with cache_control may be provided.")
        searched = [at for end in ends for at in range(max(1, end - LOOKBACK_BLOCKS + 1), end + 1)]
        hit = max((at for at in searched if tuple(blocks[:at]) in self._entries), default=0)
        self._entries |= {tuple(blocks[:end]) for end in ends}
        self.cached.append(blocks[:hit])
        self.written.append(blocks[hit : max(ends, default=0)])
        self._prefixes[thought := f"Thought {request.number}."] = blocks
        usage = Tokens(len("".join(blocks)) // 4, 10, len("".join(blocks[:hit])) // 4)
        return next(self.replies).but(thinking=thought, usage=usage)


def _blocks(body):
    """The prompt's blocks, in the order in which they are cached."""
    contents = [body.get("system", []), *(message["content"] for message in body["messages"])]
    as_blocks = ([{"type": "text", "text": content}] if isinstance(content, str) else content for content in contents)
    return [*body.get("tools", []), *(block for blocks in as_blocks for block in blocks)]


def _invalid(message):
    return fail(400, body={"type": "error", "error": {"type": "invalid_request_error", "message": message}})
