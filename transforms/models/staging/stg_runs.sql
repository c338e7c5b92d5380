select
    * exclude (logged_at, file),
    source != 'exectax' as is_imported
from {{ source('raw', 'run') }}
{{ latest_line('run_id') }}
