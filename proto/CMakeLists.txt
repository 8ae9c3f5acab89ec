add_library(troupe_proto INTERFACE)
