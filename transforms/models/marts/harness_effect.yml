models:
  - name: harness_effect
    description: >-
      One row per scored cell of a fit arm. How far success moves with the harness, and how far with the model, among
      the arms of the same run, suite and condition.
    data_tests:
      - unique_key:
          name: harness_effect_key
          arguments: {columns: [run_id, arm, suite, condition]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - name: harness
        data_type: varchar
        description: The agent, output mode, parser, reply shape, guards and team size, as one name.
      - name: guards
        data_type: varchar
        description: The arm's guards, separated by commas.
      - {name: scored_episodes, data_type: bigint, description: '{{ doc("scored_episodes") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: success_rate, data_type: double, description: '{{ doc("success_rate") }}'}
      - name: silent_failure_rate
        data_type: double
        description: Failures that were reported as successes / scored episodes.
      - {name: cost_per_task_usd, data_type: double, description: '{{ doc("cost_per_task_usd") }}'}
      - name: harnesses
        data_type: bigint
        description: Harnesses that this model, on this provider, ran in.
      - name: harness_spread
        data_type: double
        description: The best of their success rates, less the worst. NULL with one harness.
      - name: models
        data_type: bigint
        description: Models that ran in this harness. One model on two providers counts as two.
      - name: model_spread
        data_type: double
        description: The best of their success rates, less the worst. NULL with one model.
      - name: baseline_arm
        data_type: varchar
        description: >-
          For an arm with guards: the fit arm with the same model and harness, but none. Of several, the first by name.
      - name: success_rate_change
        data_type: double
        description: Success rate, less the baseline arm's.
      - name: cost_per_task_change_usd
        data_type: double
        description: Cost per task, less the baseline arm's.
      - name: silent_failure_rate_change
        data_type: double
        description: Silent failure rate, less the baseline arm's.
