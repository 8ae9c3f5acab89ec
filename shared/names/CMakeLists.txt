troupe_module(names PUBLIC troupe_core)
