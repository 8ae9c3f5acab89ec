class_name TroupeReply
extends RefCounted
## How a command, a login or a change to the account ended.

## For [TroupeClient], whose awaitable calls wait on it.
signal settled(reply: TroupeReply)

var ok: bool = true
## A word such as "requirement_unmet", or "".
var error: String = ""
## A sentence for the player, or "".
var message: String = ""
## When the command ran.
var tick: int = 0
## The item that was worn, moved or split off, or "".
var id: String = ""
## What a script's command returned.
var result: Variant = null


static func failure(code: String, sentence: String) -> TroupeReply:
	var reply := TroupeReply.new()
	reply.settle({"error": code, "message": sentence})
	return reply


## Why the latest call to [TroupeLibrary] failed.
static func library_failure() -> TroupeReply:
	return failure(TroupeLibrary.error_code(), TroupeLibrary.error_message())


## Takes the fields of an answer or a status, and wakes whoever waits.
func settle(answer: Dictionary) -> void:
	ok = answer.get("error") == null
	if not ok:
		error = answer["error"]
		message = answer["message"]
	if answer.get("tick") != null:
		tick = answer["tick"]
	id = answer.get("id", "")
	result = answer.get("result")
	settled.emit(self)


func _to_string() -> String:
	return "ok" if ok else "%s: %s" % [error, message]
