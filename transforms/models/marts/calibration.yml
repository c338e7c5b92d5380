models:
  - name: calibration
    description: >-
      One row per cell and tenth of stated confidence that has a scored episode. Episodes that state none share a row
      whose bounds are NULL.
    data_tests:
      - unique_key:
          name: calibration_key
          arguments: {columns: [run_id, arm, suite, condition, confidence_from]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - name: confidence_from
        data_type: double
        description: The bin's lower bound, included.
      - name: confidence_to
        data_type: double
        description: The bin's upper bound, included only when it is 1.
      - {name: scored_episodes, data_type: bigint, description: '{{ doc("scored_episodes") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: success_rate, data_type: double, description: '{{ doc("success_rate") }}'}
      - name: mean_confidence
        data_type: double
        description: The mean stated confidence. For a calibrated agent it equals the success rate.
      - name: squared_error
        data_type: double
        description: The sum of (confidence - outcome) ^ 2, where a success is 1 and a failure 0.
      - name: brier_score
        data_type: double
        description: >-
          The cell's squared error / its episodes that state a confidence: 0 is perfect, 0.25 a coin toss. The same on
          each of its rows.
