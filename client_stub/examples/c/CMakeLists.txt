# A project that uses an installed Troupe.
cmake_minimum_required(VERSION 3.16)
project(Hello LANGUAGES C)

find_package(Troupe 0.1 REQUIRED)

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE Troupe::troupe)
