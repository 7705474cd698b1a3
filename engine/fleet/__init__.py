"""Several processes on one database: who acts for which servers, and work handed to workers."""
