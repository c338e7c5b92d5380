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
        count(*) filter (where is_claimed_success and not is_success) as silent_failures,
        -- An episode that met a limit claimed nothing. An imported one may have made a claim that its log lacks.
        count(*) filter (
            where not is_success and is_claimed_success is null and end_reason in ('finished', 'unknown')
        ) as unknown_claims
    from {{ ref('episodes') }}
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
        case when claims.unknown_claims = 0 then claims.silent_failures end as silent_failures,
        case when claims.unknown_claims = 0 then {{ ratio('claims.silent_failures', 'scored_episodes') }} end
            as silent_failure_rate,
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
    inner join claims using (run_id, arm)
    semi join fit_arms using (run_id, arm)
)

select
    figures.*,
    {% for metric in metrics %}
        {{ interval_of(metric) }},
    {% endfor %}
    intervals.clusters,
    row_number() over (partition by figures.benchmark, arm order by figures.started_at, run_id) as run_number
from figures
inner join intervals using (run_id, arm)
