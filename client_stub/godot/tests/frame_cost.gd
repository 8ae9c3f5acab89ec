extends "suite.gd"
## Prints the microseconds of CPU that a script takes to read a frame, as frame_cost.c does for C.

const ROUNDS: int = 10
const FRAMES: int = 1000


func test_cost() -> void:
	var client := await player("Gee")
	await until(func() -> bool: return client.characters.size() >= setting("characters").to_int())
	var frame := TroupeFrame.new()
	for turn: int in ROUNDS:
		await process_frame
		var start := _cpu_us()
		for count: int in FRAMES:
			_read(frame, client.handle)
		print("cost %d %f" % [client.characters.size(), (_cpu_us() - start) / FRAMES])
	await leave(client)


func test_cost_of_puppets() -> void:
	var stage := TroupeStage.new()
	stage.client = await player("Pip")
	root.add_child(stage)
	await until(func() -> bool: return stage.puppets.size() >= setting("characters").to_int())
	var start := _cpu_us()
	for count: int in 60:
		await process_frame
	var each := (_cpu_us() - start) / 60 / stage.puppets.size()
	print("note: a puppet takes %.0f us of a frame, without drawing" % each)
	await leave(stage.client)


static func _read(frame: TroupeFrame, handle: int) -> void:
	for who: TroupeCharacter in frame.read(handle):
		var _entity := who.entity
		var _key := who.appearance_key
		var _position := who.position
		var _yaw := who.yaw
		var _rate := who.rate
		var _clip := who.clip


# Godot has only wall clocks, which count the time that other programs take.
static func _cpu_us() -> float:
	var line := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ).get_line()
	return line.get_slice(" ", 0).to_float() / 1000
