select * exclude (file)
from {{ source('raw', 'episode') }}
{{ latest_line('run_id, episode_id', age='file desc') }}
