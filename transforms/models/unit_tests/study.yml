# The figures that Fireworks AI and Notte published in May 2026. dbt compares exactly, hence all the digits.
unit_tests:
  - name: the_studys_tax
    description: Retry rates of 18.6%, 0, 0.6% and 1.6%; taxes of 22.9%, 0, 0.6% and 1.6%.
    model: execution_tax
    given: &study
      - {input: ref('int_intervals'), rows: []}
      - input: ref('int_cells')
        format: csv
        rows: |
          arm,productive_calls,wasted_calls,unjudged_calls,successes,scored_episodes
          gemini,721,165,0,77,171
          kimi,852,0,0,83,167
          glm,879,5,0,97,170
          minimax,815,13,0,96,167
    expect:
      format: csv
      rows: |
        arm,retry_rate,execution_tax
        gemini,0.18623024830699775,0.2288488210818308
        kimi,0.0,0.0
        glm,0.005656108597285068,0.005688282138794084
        minimax,0.01570048309178744,0.015950920245398775

  - name: the_studys_raa
    description: 34.7%, 49.7%, 56.7% (printed as 56.8%, from rounded inputs) and 56.6%.
    model: reliability_adjusted_accuracy
    given: *study
    expect:
      format: csv
      rows: |
        arm,raa
        gemini,0.34724351331402936
        kimi,0.49700598802395207
        glm,0.5673425684266881
        minimax,0.5656809081224055

  - name: the_studys_annual_waste
    description: 35,901 wasted input tokens at $0.30 and 877 output tokens at $2.50 a million, on each task.
    model: cost
    given:
      - {input: ref('int_intervals'), rows: []}
      - {input: ref('int_ownership'), rows: []}
      - input: ref('int_cells')
        format: csv
        rows: |
          run_id,arm,completed_episodes,unlogged_episodes,answered_calls,costed_calls,wasted_cost_usd
          study,gemini,1,0,5,5,0.0129628
      - input: ref('arms')
        rows:
          - {run_id: study, arm: gemini, tasks_per_day: 10000}
    expect:
      format: csv
      rows: |
        annual_waste_usd
        47314.22000000001
