with setups as (
    select * from {{ ref('int_setups') }}
    where is_fit
),

cells as (
    select
        {{ cell() }},
        setups.model,
        setups.served_model,
        setups.harness,
        setups.guards,
        case when setups.guards != '' then setups.unguarded_arm end as baseline_arm,
        cells.scored_episodes,
        successes,
        {{ success_rate(scored='cells.scored_episodes') }} as success_rate,
        recovery.silent_failure_rate,
        {{ cost_per_task_usd() }} as cost_per_task_usd,
        -- Arms that differ in neither model nor harness (in temperature, say) count as one.
        {{ ratio('sum(successes) over twins', 'sum(cells.scored_episodes) over twins') }} as setup_rate
    from {{ ref('int_cells') }} as cells
    inner join setups using (run_id, arm)
    inner join {{ ref('recovery') }} as recovery using ({{ cell() }})
    window twins as (partition by run_id, suite, condition, served_model, harness)
),

spreads as (
    select
        *,
        if(model is null, null, count(distinct harness) over same_model) as harnesses,
        if(harnesses > 1, max(setup_rate) over same_model - min(setup_rate) over same_model, null) as harness_spread,
        if(model is null, null, count(distinct served_model) over same_harness) as models,
        if(models > 1, max(setup_rate) over same_harness - min(setup_rate) over same_harness, null) as model_spread
    from cells
    window
        same_model as (partition by run_id, suite, condition, served_model),
        same_harness as (partition by run_id, suite, condition, harness, model is null)
)

select
    spreads.* exclude (served_model, setup_rate),
    spreads.success_rate - baseline.success_rate as success_rate_change,
    spreads.silent_failure_rate - baseline.silent_failure_rate as silent_failure_rate_change,
    spreads.cost_per_task_usd - baseline.cost_per_task_usd as cost_per_task_change_usd
from spreads
left join cells as baseline {{ on_baseline_cell('spreads') }}
