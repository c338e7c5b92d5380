{% set halvings = 30 %}

with recursive depths as (
    select
        {{ cell() }},
        depth,
        count(*) filter (where is_scored) as scored_episodes,
        count(*) filter (where is_success) as successes
    from {{ ref('episodes') }}
    where depth is not null
    group by {{ cell() }}, depth
),

evidence as (
    select * from depths
    where depth > 0 and scored_episodes > 0
),

-- If an episode passes with chance p ^ depth, the likelihood has one peak in p. Bisect on the sign of its slope.
bisection as (
    select distinct
        {{ cell() }},
        1 as halving,
        cast(0.5 as double) as p
    from evidence
    union all
    select
        {{ cell() }},
        halving + 1 as halving,
        p + if(sum(depth * (successes - scored_episodes * pow(p, depth)) / (1 - pow(p, depth))) > 0, 1, -1)
        * pow(0.5, halving + 1) as p
    from bisection
    inner join evidence using ({{ cell() }})
    where halving < {{ halvings }}
    group by {{ cell() }}, halving, p
),

fits as (
    select
        {{ cell() }},
        round(p, 6) as step_survival
    from bisection
    where halving = {{ halvings }}
)

select
    depths.*,
    {{ success_rate() }} as success_rate,
    fits.step_survival,
    pow(fits.step_survival, depths.depth) as fitted_success_rate
from depths
left join fits using ({{ cell() }})
