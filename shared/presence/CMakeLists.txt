troupe_module(presence PUBLIC troupe_content)
