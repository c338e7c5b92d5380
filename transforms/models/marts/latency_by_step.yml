models:
  - name: latency_by_step
    description: One row per cell and step number, over the calls that the model answered.
    data_tests:
      - unique_key:
          name: latency_by_step_key
          arguments: {columns: [run_id, arm, suite, condition, step]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - name: step
        data_type: bigint
        description: The step that the calls were trying to produce. NULL gathers the calls whose log gives none.
      - {name: answered_calls, data_type: bigint, description: '{{ doc("answered_calls") }}'}
      - name: mean_input_tokens
        data_type: double
        description: Mean input tokens of a call.
      - {name: call_p50_ms, data_type: double, description: '{{ doc("call_p50_ms") }}'}
      - {name: call_p95_ms, data_type: double, description: '{{ doc("call_p95_ms") }}'}
      - {name: call_p99_ms, data_type: double, description: '{{ doc("call_p99_ms") }}'}
      - {name: productive_calls, data_type: bigint, description: '{{ doc("productive_calls") }}'}
      - {name: wasted_calls, data_type: bigint, description: '{{ doc("wasted_calls") }}'}
      - {name: unjudged_calls, data_type: bigint, description: '{{ doc("unjudged_calls") }}'}
      - {name: execution_tax, data_type: double, description: '{{ doc("execution_tax") }}'}
