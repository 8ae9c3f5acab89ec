troupe_module(session PUBLIC troupe_wire troupe_records)
