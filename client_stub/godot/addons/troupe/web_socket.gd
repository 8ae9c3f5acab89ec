class_name TroupeWebSocket
extends TroupeSocket
## WebSocket, with or without TLS.

## Godot takes no message larger than its buffer, and the content may come as one.
const MAX_MESSAGE_BYTES: int = 16 << 20

var _address: String
var _peer := WebSocketPeer.new()


func _init(address: String, tls_options: TLSOptions) -> void:
	_address = address
	_peer.inbound_buffer_size = MAX_MESSAGE_BYTES
	_peer.outbound_buffer_size = MAX_UNSENT_BYTES
	# Godot drops the messages that it reads together with a close, and the server's last one says
	# why it closed (https://github.com/godotengine/godot/issues/107442). With room for one message,
	# it reads no further until that one is taken.
	_peer.max_queued_packets = 1
	_peer.connect_to_url(address, tls_options)


func poll() -> PackedByteArray:
	_peer.poll()
	var received := PackedByteArray()
	while _peer.get_available_packet_count() > 0:
		received.append_array(_peer.get_packet())
		if received.size() < MAX_BYTES_PER_FRAME:
			_peer.poll()
	match _peer.get_ready_state():
		WebSocketPeer.STATE_OPEN:
			state = State.OPEN
		WebSocketPeer.STATE_CLOSING, WebSocketPeer.STATE_CLOSED:
			var was_open := state == State.OPEN
			_fail("The server closed the connection." if was_open else "Cannot open %s." % _address)
	return received


func write(bytes: PackedByteArray) -> void:
	if _peer.send(bytes) != OK:
		_fail("The server takes no more data.")
