{{ config(meta={'dagster': {'ref': {'name': 'calls'}}}) }}

{% set tokens = ('input_tokens', 'cached_input_tokens', 'output_tokens') %}

with lines as (
    select
        run_id,
        1 as requests
    from {{ source('raw', 'request') }}
    union all by name
    select
        run_id,
        1 as replies,
        {{ tokens | join(', ') }}
    from {{ source('raw', 'reply') }}
),

logged as (
    select
        run_id,
        count(requests) as requests,
        count(replies) as replies,
        [sum({{ tokens | join('), sum(') }})] as tokens
    from lines
    group by run_id
),

published as (
    select
        run_id,
        count(*) as requests,
        count(*) filter (where outcome not in ('in_flight', 'interrupted')) as replies,
        [sum({{ tokens | join('), sum(') }})] as tokens
    from {{ ref('calls') }}
    group by run_id
)

select
    run_id,
    logged.requests as logged_requests,
    published.requests as published_requests,
    logged.replies as logged_replies,
    published.replies as published_replies,
    logged.tokens as logged_tokens,
    published.tokens as published_tokens
from logged
full join published using (run_id)
where logged is distinct from published
