select
    * exclude (logged_at, file),
    min(logged_at) over (partition by run_id, arm) as first_logged_at
from {{ source('raw', 'arm') }}
{{ latest_line('run_id, arm') }}
