select
    episode_id,
    is_success as is_reviewed_success,
    minutes_to_recover
from {{ source('raw', 'review') }}
