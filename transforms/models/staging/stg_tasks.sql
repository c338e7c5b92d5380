select * exclude (file)
from {{ source('raw', 'task') }}
{{ latest_line('run_id, suite, task_id', age='file desc') }}
