{% set metrics = (
    'success_rate', 'silent_failure_rate', 'retry_rate', 'execution_tax', 'raa', 'raa_bounded', 'cost_per_task_usd',
    'cost_per_success_usd', 'call_p50_ms', 'call_p95_ms', 'episode_p50_ms', 'episode_p95_ms'
) %}

with totals as (select * from {{ ref('int_arm_totals') }}),

arms as (select * from {{ ref('arms') }}),

fit_arms as (
    select * from {{ ref('run_quality') }}
    where is_fit
),

intervals as (
    select * from {{ ref('int_intervals') }}
    where suite is null
),

claims as (
    select
        run_id,
        arm,
        case when sum(unknown_failures) = 0 then {{ total('silent_failures') }} end as silent_failures
    from {{ ref('recovery') }}
    where condition = 'clean'
    group by run_id, arm
),

figures as (
    select
        run_id,
        arm,
        arms.benchmark,
        arms.started_at,
        arms.model,
        arms.provider,
        scored_episodes,
        completed_episodes,
        successes,
        {{ success_rate() }} as success_rate,
        claims.silent_failures,
        {{ ratio('claims.silent_failures', 'scored_episodes') }} as silent_failure_rate,
        self_judged_episodes > 0 as is_self_judged,
        productive_calls,
        wasted_calls,
        {{ retry_rate() }} as retry_rate,
        {{ execution_tax() }} as execution_tax,
        {{ raa() }} as raa,
        {{ raa_bounded() }} as raa_bounded,
        cost_usd,
        {{ cost_coverage() }} as cost_coverage,
        {{ cost_per_task_usd() }} as cost_per_task_usd,
        {{ cost_per_success_usd() }} as cost_per_success_usd,
        {{ annual_usd('cost_usd') }} as annual_cost_usd,
        {{ annual_usd('wasted_cost_usd') }} as annual_waste_usd,
        arms.is_price_illustrative,
        call_p50_ms,
        call_p95_ms,
        episode_p50_ms,
        episode_p95_ms
    from totals
    inner join arms using (run_id, arm)
    left join claims using (run_id, arm)
    semi join fit_arms using (run_id, arm)
)

select
    figures.*,
    {% for metric in metrics %}
        {{ interval_of(metric) }},
    {% endfor %}
    intervals.clusters
from figures
inner join intervals using (run_id, arm)
