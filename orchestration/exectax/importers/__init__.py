"""Other harnesses' logs, as runs in the raw logs: `finding` reads them all, and only then `storing` writes."""
