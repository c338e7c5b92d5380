unit_tests:
  - name: the_brier_score_is_over_the_episodes_that_state_a_confidence
    model: calibration
    given:
      - input: ref('int_scored_episodes')
        format: csv
        rows: |
          arm,confidence,is_success
          a,1,true
          a,1,false
          a,0.5,true
          a,0,false
          a,,true
    expect:
      format: csv
      rows: |
        confidence_from,confidence_to,scored_episodes,success_rate,squared_error,brier_score
        0.9,1,2,0.5,1,0.3125
        0.5,0.6,1,1,0.25,0.3125
        0,0.1,1,0,0,0.3125
        ,,1,1,,0.3125

  - name: a_share_of_zero_needs_every_episode_known
    model: failure_modes
    given:
      - input: ref('episode_labels')
        format: csv
        rows: |
          failure_mode,is_present
          seen,true
          seen,false
          seen,
          never,false
          perhaps,false
          perhaps,
          unknown,
    expect:
      format: csv
      rows: |
        failure_mode,episodes,known_episodes,unknown_episodes,share
        seen,1,2,1,0.5
        never,0,1,0,0
        perhaps,0,1,1,
        unknown,,0,1,
