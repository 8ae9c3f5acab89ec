troupe_test(core troupe_test_support)
