troupe_module(derive PUBLIC troupe_presence)
