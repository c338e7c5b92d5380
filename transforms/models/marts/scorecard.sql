with totals as (select * from {{ ref('int_arm_totals') }}),

arms as (select * from {{ ref('arms') }}),

fit_arms as (
    select * from {{ ref('run_quality') }}
    where is_fit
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
    semi join fit_arms using (run_id, arm)
)

select
    *,
    {{ rank_in_run('raa_bounded', 'desc') }} as rank,
    {{ rank_in_run('cost_per_success_usd', 'asc') }} as cost_rank
from figures
