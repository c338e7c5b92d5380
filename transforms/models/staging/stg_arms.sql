select * exclude (logged_at, file)
from {{ source('raw', 'arm') }}
{{ latest_line('run_id, arm') }}
