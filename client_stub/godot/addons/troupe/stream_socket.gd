class_name TroupeStreamSocket
extends TroupeSocket
## TCP, with or without TLS.

var _host: String
var _port: int
var _tls_options: TLSOptions
var _lookup: int = IP.RESOLVER_INVALID_ID
var _untried: Array = []
var _tcp := StreamPeerTCP.new()
var _tls: StreamPeerTLS
var _unsent := PackedByteArray()


func _init(host: String, port: int, tls_options: TLSOptions) -> void:
	_host = host
	_port = port
	_tls_options = tls_options
	if host.is_valid_ip_address():
		_untried = [host]
	else:
		_lookup = IP.resolve_hostname_queue_item(host)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)


func poll() -> PackedByteArray:
	if state == State.CONNECTING and _is_resolved() and _is_connected() and _is_secured():
		state = State.OPEN
	var received := PackedByteArray()
	while state == State.OPEN and received.size() < MAX_BYTES_PER_FRAME:
		if not _is_alive():
			_fail("The server closed the connection.")
			break
		# Asking for more than is there would lose these bytes if the stream ended after them.
		var available := _stream().get_available_bytes()
		if available <= 0:
			write(PackedByteArray())
			break
		var bytes: PackedByteArray = _stream().get_partial_data(available)[1]
		received.append_array(bytes)
	return received


func write(bytes: PackedByteArray) -> void:
	_unsent.append_array(bytes)
	if _unsent.is_empty():
		return
	var outcome := _stream().put_partial_data(_unsent)
	var sent: int = outcome[1]
	_unsent = _unsent.slice(sent)
	if outcome[0] != OK or _unsent.size() > MAX_UNSENT_BYTES:
		_fail("The server takes no more data.")


func open_datagrams() -> PacketPeerUDP:
	var udp := PacketPeerUDP.new()
	return udp if udp.connect_to_host(_tcp.get_connected_host(), _port) == OK else null


func _stream() -> StreamPeer:
	if _tls != null:
		return _tls
	return _tcp


func _is_resolved() -> bool:
	if _lookup == IP.RESOLVER_INVALID_ID:
		return true
	if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_WAITING:
		return false
	_untried = IP.get_resolve_item_addresses(_lookup)
	IP.erase_resolve_item(_lookup)
	_lookup = IP.RESOLVER_INVALID_ID
	return true


# A name may have several addresses, such as one for IPv6 where the server has only IPv4.
func _is_connected() -> bool:
	_tcp.poll()
	match _tcp.get_status():
		StreamPeerTCP.STATUS_CONNECTED:
			_tcp.set_no_delay(true)
			return true
		StreamPeerTCP.STATUS_CONNECTING:
			return false
	if _untried.is_empty():
		_fail("Cannot connect to %s on port %d." % [_host, _port])
	else:
		var next: String = _untried.pop_front()
		_tcp = StreamPeerTCP.new()
		_tcp.connect_to_host(next, _port)
	return false


func _is_secured() -> bool:
	if _tls_options == null:
		return true
	if _tls == null:
		_tls = StreamPeerTLS.new()
		_tls.connect_to_stream(_tcp, _host, _tls_options)
	elif _tls.get_status() == StreamPeerTLS.STATUS_HANDSHAKING:
		_tls.poll()
	if _tls.get_status() not in [StreamPeerTLS.STATUS_HANDSHAKING, StreamPeerTLS.STATUS_CONNECTED]:
		_fail("The TLS handshake with %s failed. Is its certificate trusted?" % _host)
	return _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED


func _is_alive() -> bool:
	if _tls == null:
		_tcp.poll()
		return _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED
	_tls.poll()
	return _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED
