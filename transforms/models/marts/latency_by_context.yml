models:
  - name: latency_by_context
    description: >-
      One row per cell and band of prompt size, over the calls that the model answered. Each band ends at twice the size
      of the one before.
    data_tests:
      - unique_key:
          name: latency_by_context_key
          arguments: {columns: [run_id, arm, suite, condition, min_input_tokens]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - name: min_input_tokens
        data_type: bigint
        description: The least input tokens in the band. NULL gathers the calls with no reported usage.
      - name: max_input_tokens
        data_type: bigint
        description: The most input tokens in the band.
      - {name: answered_calls, data_type: bigint, description: '{{ doc("answered_calls") }}'}
      - {name: call_p50_ms, data_type: double, description: '{{ doc("call_p50_ms") }}'}
      - {name: call_p95_ms, data_type: double, description: '{{ doc("call_p95_ms") }}'}
      - {name: call_p99_ms, data_type: double, description: '{{ doc("call_p99_ms") }}'}
      - {name: productive_calls, data_type: bigint, description: '{{ doc("productive_calls") }}'}
      - {name: wasted_calls, data_type: bigint, description: '{{ doc("wasted_calls") }}'}
      - {name: unjudged_calls, data_type: bigint, description: '{{ doc("unjudged_calls") }}'}
      - {name: execution_tax, data_type: double, description: '{{ doc("execution_tax") }}'}
