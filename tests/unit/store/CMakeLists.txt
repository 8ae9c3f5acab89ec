if(TROUPE_SERVER)
  troupe_test(store troupe_store troupe_test_support)
endif()
