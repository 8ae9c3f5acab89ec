troupe_module(world PUBLIC troupe_records troupe_text)
