if(NOT TROUPE_SERVER)
  return()
endif()
troupe_test(e2e troupe_test_programs troupe_test_proxy troupe_connection)
