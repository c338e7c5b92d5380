select * exclude (run_id, file)
from {{ source('raw', 'step') }}
