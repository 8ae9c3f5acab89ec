troupe_module(scripts PUBLIC troupe_world PRIVATE troupe_json troupe_lua)
