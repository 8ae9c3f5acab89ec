troupe_module(auth PUBLIC troupe_core)
