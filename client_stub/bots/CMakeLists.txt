if(NOT TROUPE_SERVER)
  return()
endif()
troupe_module(bots PUBLIC troupe_connection)
add_subdirectory(conform)

add_executable(troupe-bots main.cpp)
target_link_libraries(troupe-bots PRIVATE troupe_conform troupe_load CLI11::CLI11)
