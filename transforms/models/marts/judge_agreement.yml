models:
  - name: judge_agreement
    description: >-
      One row per cell with an episode that the model judge graded. The judge against the home's reviews.csv.
    data_tests:
      - unique_key:
          name: judge_agreement_key
          arguments: {columns: [run_id, arm, suite, condition]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - name: judged_episodes
        data_type: bigint
        description: Episodes that the model judge graded.
      - name: reviewed_episodes
        data_type: bigint
        description: Those that also have a reviewer's verdict.
      - name: true_passes
        data_type: bigint
        description: Passed by both.
      - name: false_passes
        data_type: bigint
        description: Passed by the judge, failed by the reviewer.
      - name: false_failures
        data_type: bigint
        description: Failed by the judge, passed by the reviewer.
      - name: true_failures
        data_type: bigint
        description: Failed by both.
      - name: precision
        data_type: double
        description: True passes / the judge's passes, among reviewed episodes.
      - name: recall
        data_type: double
        description: True passes / the reviewer's passes.
      - name: agreement
        data_type: double
        description: Verdicts that agree / reviewed episodes.
