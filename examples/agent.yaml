# One model under two harnesses: the agent beside this file, and the built-in one. Needs OPENAI_API_KEY.
name: own-agent
suites:
  - {suite: tools, sample: 10}
budget_usd: 2
arms:
  - name: mine
    model: openai/gpt-4.1-mini
    command: [../.venv/bin/python, ./agent.py]
  - name: built-in
    model: openai/gpt-4.1-mini
