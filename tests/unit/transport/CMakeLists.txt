if(NOT TROUPE_SERVER)
  return()
endif()

troupe_test(transport troupe_transport troupe_cipher)
