{% set metrics = (
    'success_rate', 'execution_tax', 'raa_bounded', 'cost_per_task_usd', 'cost_per_success_usd', 'episode_p50_ms',
    'episode_p95_ms'
) %}

with headlines as (select * from {{ ref('int_headlines') }}),

arms as (select * from {{ ref('arms') }}),

reported as (
    select
        run_id,
        arm,
        string_agg(distinct reported_model, ', ' order by reported_model) as reported_model
    from {{ ref('calls') }}
    where is_arm_call and reported_model != ''
    group by run_id, arm
)

select
    run_id,
    arm,
    headlines.benchmark,
    headlines.started_at,
    run_number,
    lag(run_id) over history as previous_run_id,
    headlines.model,
    reported.reported_model,
    arms.arm_identity != lag(arms.arm_identity) over history as is_spec_changed,
    scored_episodes,
    clusters,
    {% for metric in metrics %}
        {{ metric }},
        {{ metric }}_ci_low,
        {{ metric }}_ci_high,
    {% endfor %}
    headlines.is_price_illustrative
from headlines
inner join arms using (run_id, arm)
left join reported using (run_id, arm)
window history as (partition by headlines.benchmark, arm order by run_number)
