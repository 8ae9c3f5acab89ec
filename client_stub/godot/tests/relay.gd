extends Node
## Passes one TCP connection at a time on to the test's server, so that a test can cut it. It may
## pass one client's UDP too. Otherwise a datagram is answered with "port unreachable".

var address: String
var holds_stream: bool = false
var drops_datagrams: bool = false
## That of the client's UDP socket, once it has sent anything.
var sender_port: int = 0

var _port: int
var _listener := TCPServer.new()
var _ends: Array[StreamPeerTCP] = []
var _front := PacketPeerUDP.new()
var _back := PacketPeerUDP.new()


func _init(server: String, has_udp: bool = false) -> void:
	_port = server.get_slice(":", 1).to_int()
	# A port that is free for TCP may not be for UDP.
	for _try: int in 8:
		_listener.stop()
		_listener.listen(0, "127.0.0.1")
		if _front.bind(_listener.get_local_port(), "127.0.0.1") == OK:
			break
	if has_udp:
		_back.connect_to_host("127.0.0.1", _port)
	else:
		_front.close()
	address = "127.0.0.1:%d" % _listener.get_local_port()


func _process(_delta: float) -> void:
	_pass_datagrams()
	if holds_stream:
		return
	if _listener.is_connection_available():
		_ends = [_listener.take_connection(), StreamPeerTCP.new()]
		_ends[1].connect_to_host("127.0.0.1", _port)
	for end: StreamPeerTCP in _ends:
		end.poll()
		if end.get_status() != StreamPeerTCP.STATUS_CONNECTED:
			return
	for from: int in _ends.size():
		if _ends[from].get_available_bytes() > 0:
			var bytes: PackedByteArray = _ends[from].get_data(_ends[from].get_available_bytes())[1]
			_ends[1 - from].put_data(bytes)


func cut() -> void:
	_ends = []


func _pass_datagrams() -> void:
	if not _front.is_bound():
		return
	while _front.get_available_packet_count() > 0:
		var datagram := _front.get_packet()
		sender_port = _front.get_packet_port()
		_front.set_dest_address("127.0.0.1", sender_port)
		if not drops_datagrams:
			_back.put_packet(datagram)
	while _back.get_available_packet_count() > 0:
		var datagram := _back.get_packet()
		if not drops_datagrams:
			_front.put_packet(datagram)
