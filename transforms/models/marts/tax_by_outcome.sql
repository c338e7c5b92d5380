with cells as (select * from {{ ref('int_cells') }}),

outcomes as (
    select
        {{ cell() }},
        outcome,
        count(*) as wasted_calls,
        cast({{ covered_sum('cast(is_repairable as int)') }} as bigint) as repairable_calls,
        cast({{ covered_sum('input_tokens + output_tokens') }} as bigint) as wasted_tokens,
        {{ covered_sum('cost_usd') }} as wasted_cost_usd,
        {{ covered_sum('latency_ms') }} / 1000 as wasted_time_s
    from {{ ref('calls') }}
    where is_wasted
    group by {{ cell() }}, outcome
)

select
    outcomes.*,
    cells.productive_calls,
    {{ execution_tax('outcomes.wasted_calls') }} as execution_tax,
    {{ if_judged(ratio('outcomes.wasted_calls', 'cells.wasted_calls')) }} as share_of_waste
from outcomes
inner join cells using ({{ cell() }})
