with cells as (select * from {{ ref('int_cells') }})

select
    {{ cell() }},
    planned_episodes,
    scored_episodes,
    ungraded_episodes,
    void_episodes,
    pending_episodes,
    self_judged_episodes,
    successes,
    {{ success_rate() }} as success_rate,
    productive_calls,
    wasted_calls,
    {{ execution_tax() }} as execution_tax,
    {{ raa() }} as raa,
    {{ raa_bounded() }} as raa_bounded
from cells
