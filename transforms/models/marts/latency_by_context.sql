{% set first_band_tokens = 256 %}

with calls as (
    select
        *,
        case
            when input_tokens < {{ first_band_tokens }} then 0
            else 1 << (length(bin(input_tokens)) - 1)
        end as min_input_tokens
    from {{ ref('calls') }}
    where is_arm_call and is_answered
),

sums as (
    select
        {{ cell() }},
        min_input_tokens,
        if(min_input_tokens = 0, {{ first_band_tokens }}, 2 * min_input_tokens) - 1 as max_input_tokens,
        count(*) as answered_calls,
        {{ percentiles('call', 'latency_ms') }},
        {{ count_calls() }}
    from calls
    group by {{ cell() }}, min_input_tokens
)

select
    *,
    {{ execution_tax() }} as execution_tax
from sums
