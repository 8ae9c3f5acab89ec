@abstract class_name TroupeSocket
extends RefCounted
## One attempt at a byte stream to the server. It never blocks, and the library times it out.

enum State { CONNECTING, OPEN, CLOSED }

## More than this waiting to be sent closes the socket.
const MAX_UNSENT_BYTES: int = 1 << 20
## A frame stops reading after this much, and the next goes on.
const MAX_BYTES_PER_FRAME: int = 1 << 20

var state: State = State.CONNECTING
## Why it closed.
var problem: String = ""


## Gives the "scheme", "host" and "port" of an address, or nothing if it is not one.
static func parse(address: String) -> Dictionary[String, String]:
	var pattern := r"^(?:(tcp|tls|ws|wss)://)?([\w.-]+|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?(/\S*)?$"
	var found := RegEx.create_from_string(pattern).search(address)
	if found == null:
		return {}
	var scheme := found.get_string(1)
	var port := found.get_string(3)
	if port != "" and (port.to_int() < 1 or port.to_int() > 65535):
		return {}
	if not scheme.begins_with("ws") and (port == "" or found.get_string(4) != ""):
		return {}
	return {"scheme": scheme, "host": found.get_string(2).lstrip("[").rstrip("]"), "port": port}


## [param address] must pass [method parse].
static func is_web(address: String) -> bool:
	return parse(address)["scheme"].begins_with("ws")


## The address with the HOST:PORT of [param node] in place of its own, unless that is empty.
static func at_node(address: String, node: String) -> String:
	if node == "":
		return address
	var found := RegEx.create_from_string(r"^(\w+://)?[^/]*(.*)").search(address)
	return found.get_string(1) + node + found.get_string(2)


## [param address] must pass [method parse].
static func dial(address: String, tls: TLSOptions) -> TroupeSocket:
	if is_web(address):
		return TroupeWebSocket.new(address, tls)
	var parts := parse(address)
	var secure := parts["scheme"] == "tls"
	return TroupeStreamSocket.new(parts["host"], parts["port"].to_int(), tls if secure else null)


## Moves the connection on, and gives what has arrived. The last bytes may come as it closes.
@abstract func poll() -> PackedByteArray

@abstract func write(bytes: PackedByteArray) -> void


## A UDP socket to the address and port that the open stream is connected to, or null.
func open_datagrams() -> PacketPeerUDP:
	return null


func _fail(why: String) -> void:
	state = State.CLOSED
	problem = why
