troupe_module(wire PUBLIC troupe_command PRIVATE troupe_proto)
