troupe_module(replication PUBLIC troupe_wire)
