troupe_module(content PUBLIC troupe_core)
