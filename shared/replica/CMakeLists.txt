troupe_module(replica PUBLIC troupe_wire troupe_derive)
