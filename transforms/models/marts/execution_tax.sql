with cells as (select * from {{ ref('int_cells') }}),

figures as (
    select
        {{ cell() }},
        calls,
        productive_calls,
        wasted_calls,
        unjudged_calls,
        provider_fault_calls,
        {{ retry_rate() }} as retry_rate,
        {{ execution_tax() }} as execution_tax,
        wasted_tokens,
        productive_tokens,
        {{ execution_tax('wasted_tokens', 'productive_tokens') }} as token_tax,
        wasted_cost_usd,
        productive_cost_usd,
        {{ execution_tax('wasted_cost_usd', 'productive_cost_usd') }} as cost_tax,
        wasted_time_s,
        productive_time_s,
        {{ execution_tax('wasted_time_s', 'productive_time_s') }} as time_tax,
        repaired_calls,
        repairable_calls,
        {{ if_judged(ratio('repairable_calls', 'wasted_calls')) }} as repairable_share,
        -- A repaired reply takes the place of its retry, so the number of productive calls stays the same.
        {{ execution_tax('wasted_calls - repairable_calls') }} as lenient_execution_tax
    from cells
)

select
    figures.*,
    {{ interval_of('execution_tax') }},
    {{ interval_of('retry_rate') }},
    coalesce(intervals.clusters, 0) as clusters
from figures
left join {{ ref('int_intervals') }} as intervals using ({{ cell() }})
