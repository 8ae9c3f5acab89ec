if(TROUPE_SERVER)
  troupe_test(store troupe_postgres troupe_test_programs)
endif()
