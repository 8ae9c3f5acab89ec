troupe_module(sheet PUBLIC troupe_content)
