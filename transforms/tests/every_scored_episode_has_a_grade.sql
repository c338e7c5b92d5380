select
    run_id,
    episode_id
from {{ ref('episodes') }}
where is_scored and is_success is null
