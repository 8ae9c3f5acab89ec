troupe_add_subfolders()
