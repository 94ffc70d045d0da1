"""How a rule's job is started, cut into shards and recorded."""
