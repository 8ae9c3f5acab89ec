class_name TroupeOrphans
## Answers those who await a node that is being freed.
##
## Godot drops such calls without resuming them, and leaks their locals unless something still holds
## the calls: https://github.com/godotengine/godot/issues/99383


## The node's calls must await [param awaited] directly, and only once. Their callers get
## [param answer] in the next frame, if they have not been freed too.
static func adopt(awaited: Signal, answer: Variant) -> void:
	var tree := Engine.get_main_loop() as SceneTree
	if tree == null:
		return
	for suspended: Object in _calls_awaiting(awaited):
		var completed := Signal(suspended, &"completed")
		var held: Array[Object] = [suspended]
		held.append_array(_calls_above(completed))
		var wake := func(_held: Array[Object]) -> void: completed.emit(answer)
		tree.process_frame.connect(wake.bind(held), CONNECT_ONE_SHOT)


static func _calls_awaiting(awaited: Signal) -> Array[Object]:
	var calls: Array[Object] = []
	for connection: Dictionary in awaited.get_connections():
		var resume: Callable = connection["callable"]
		calls.append(resume.get_object())
	return calls


static func _calls_above(awaited: Signal) -> Array[Object]:
	var calls: Array[Object] = []
	for suspended: Object in _calls_awaiting(awaited):
		calls.append(suspended)
		calls.append_array(_calls_above(Signal(suspended, &"completed")))
	return calls
