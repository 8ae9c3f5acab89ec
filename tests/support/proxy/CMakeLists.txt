troupe_module(test_proxy PUBLIC troupe_core PRIVATE Threads::Threads)
