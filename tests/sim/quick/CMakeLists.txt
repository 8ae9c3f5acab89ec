troupe_test(sim troupe_simulator)
