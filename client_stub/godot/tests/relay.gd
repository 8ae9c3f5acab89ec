extends Node
## Passes one TCP connection at a time on to the test's server, so that a test can cut it.

var address: String

var _port: int
var _listener := TCPServer.new()
var _ends: Array[StreamPeerTCP] = []


func _init(server: String) -> void:
	_port = server.get_slice(":", 1).to_int()
	_listener.listen(0, "127.0.0.1")
	address = "127.0.0.1:%d" % _listener.get_local_port()


func _process(_delta: float) -> void:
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
