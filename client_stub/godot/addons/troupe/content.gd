class_name TroupeContent
extends RefCounted
## A server's compiled content. It derives looks offline, and spares a client the download.

## The library's handle, which this object owns.
var handle: int


## Null if the bytes are not content, and [method TroupeLibrary.error_message] then says why.
static func from_bytes(bytes: PackedByteArray) -> TroupeContent:
	var loaded := TroupeLibrary.content_load(bytes)
	return TroupeContent.new(loaded) if loaded != 0 else null


func _init(owned_handle: int) -> void:
	handle = owned_handle


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		TroupeLibrary.content_destroy(handle)


func to_bytes() -> PackedByteArray:
	return TroupeLibrary.content_save(handle)


## Reads "catalog", "zone" or "look". It is empty on a failure, as [method TroupeClient.read] is.
func read(view: String, arguments: Dictionary = {}) -> Dictionary:
	var text := TroupeLibrary.content_read(handle, view, TroupeJson.write(arguments))
	return TroupeJson.read(text, {})
