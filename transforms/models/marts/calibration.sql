{% set bins = 10 %}

with episodes as (
    select
        *,
        cast(is_success as int) as outcome,
        -- Full confidence belongs to the last bin.
        floor(round(confidence * {{ bins }}, 9)) - cast(confidence = 1 as int) as bin
    from {{ ref('int_scored_episodes') }}
),

bins as (
    select
        {{ cell() }},
        bin / {{ bins }} as confidence_from,
        (bin + 1) / {{ bins }} as confidence_to,
        count(*) as scored_episodes,
        {{ total('outcome') }} as successes,
        avg(confidence) as mean_confidence,
        sum(pow(confidence - outcome, 2)) as squared_error
    from episodes
    group by {{ cell() }}, bin
)

select
    *,
    {{ success_rate() }} as success_rate,
    {{ ratio(
        'sum(squared_error) over cell', 'sum(scored_episodes) filter (where squared_error is not null) over cell'
    ) }} as brier_score
from bins
window cell as (partition by {{ cell() }})
