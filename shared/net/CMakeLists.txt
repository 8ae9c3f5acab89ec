troupe_module(net PUBLIC troupe_core)
