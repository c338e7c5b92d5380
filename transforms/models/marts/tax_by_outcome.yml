models:
  - name: tax_by_outcome
    description: One row per cell and kind of malformed reply that occurred in it.
    data_tests:
      - unique_key:
          name: tax_by_outcome_key
          arguments: {columns: [run_id, arm, suite, condition, outcome]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - name: outcome
        data_type: varchar
        description: How the reply was malformed.
      - {name: wasted_calls, data_type: bigint, description: '{{ doc("wasted_calls") }}'}
      - {name: repairable_calls, data_type: bigint, description: '{{ doc("repairable_calls") }}'}
      - {name: wasted_tokens, data_type: bigint, description: '{{ doc("wasted_tokens") }}'}
      - {name: wasted_cost_usd, data_type: double, description: '{{ doc("wasted_cost_usd") }}'}
      - {name: wasted_time_s, data_type: double, description: '{{ doc("wasted_time_s") }}'}
      - {name: productive_calls, data_type: bigint, description: '{{ doc("productive_calls") }}'}
      - name: execution_tax
        data_type: double
        description: These wasted calls / the cell's productive calls. A cell's rows add up to its tax.
      - name: share_of_waste
        data_type: double
        description: These wasted calls / all of the cell's.
