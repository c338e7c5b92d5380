{% set metrics = (
    'success_rate', 'execution_tax', 'raa_bounded', 'cost_per_task_usd', 'cost_per_success_usd', 'episode_p50_ms',
    'episode_p95_ms'
) %}

with headlines as (select * from {{ ref('int_headlines') }}),

history as (
    select
        *,
        lag(run_id) over so_far as previous_run_id,
        arm_identity != lag(arm_identity) over so_far as is_spec_changed
    from {{ ref('int_history') }}
    window so_far as (partition by benchmark, arm order by run_number)
)

select
    run_id,
    arm,
    headlines.benchmark,
    headlines.started_at,
    history.run_number,
    history.previous_run_id,
    headlines.model,
    history.reported_model,
    history.is_spec_changed,
    scored_episodes,
    clusters,
    {% for metric in metrics %}
        {{ metric }},
        {{ metric }}_ci_low,
        {{ metric }}_ci_high,
    {% endfor %}
    headlines.is_price_illustrative
from headlines
inner join history using (run_id, arm)
