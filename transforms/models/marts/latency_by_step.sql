with calls as (
    select * from {{ ref('calls') }}
    where is_arm_call and is_answered
),

sums as (
    select
        {{ cell() }},
        step,
        count(*) as answered_calls,
        avg(input_tokens) as mean_input_tokens,
        {{ percentiles('call', 'latency_ms') }},
        {{ count_calls() }}
    from calls
    group by {{ cell() }}, step
)

select
    *,
    {{ execution_tax() }} as execution_tax
from sums
