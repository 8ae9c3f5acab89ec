if(TROUPE_SERVER)
  troupe_test(app troupe_app troupe_api troupe_test_support)
endif()
