troupe_module(store PUBLIC troupe_records)
