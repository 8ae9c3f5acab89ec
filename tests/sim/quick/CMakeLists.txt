troupe_test(sim troupe_simulator)

# Apart, so that the two run side by side under a sanitizer.
add_test(NAME sim_cluster COMMAND test_sim --gtest_brief=1 --gtest_filter=Cluster.*)
set_tests_properties(sim_cluster PROPERTIES TIMEOUT 900)
set_property(TEST sim APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-Cluster.*)
