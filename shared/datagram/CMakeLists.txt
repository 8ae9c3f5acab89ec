troupe_module(datagram PUBLIC troupe_wire)
