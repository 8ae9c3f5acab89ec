extends "suite.gd"
## Plays the demo in a window, and takes its picture with Ann, Bob and an orc.


func test_the_demo_plays_and_draws() -> void:
	var ann := await player("Ann", {"looks": {"gender": "female", "hair_color": "red"}})
	var bob := await player("Bob", {"template": "human", "looks": {"hair": "parted"}})
	var orc := await player("Grub", {"template": "orc"})
	await run(ann, "dress robe,skirt,shoes,torch,backpack")
	await _go(ann, 5.3, 2.6, 205)
	await _go(orc, 2.7, 2.5, 122)
	await _go(bob, 4, 2.4, 180)
	await run(bob, "sit bench_1")
	await run(bob, "head 8 -50")

	var village := await _open_demo()
	var client: TroupeClient = village.get_node("Client")
	var stage: TroupeStage = village.get_node("Stage")
	_press(KEY_S, true)
	await until(func() -> bool: return client.me.position.z < -1)
	_press(KEY_S, false)
	var line: LineEdit = village.get_node("Hud/Command")
	var message: Label = village.get_node("Hud/Message")
	_press(KEY_ENTER, true)
	_press(KEY_ENTER, false)
	await until(line.is_editing)
	line.text = "equip plate_helm"
	_press(KEY_ENTER, true)
	_press(KEY_ENTER, false)
	await until(func() -> bool: return "needs Str" in message.text)
	check(not line.has_focus(), "the keys steer again")
	await until(func() -> bool: return stage.puppets.has(bob.me.entity))

	village.set_process(false)
	var hud: Control = village.get_node("Hud")
	hud.hide()
	for tag: Label3D in stage.find_children("*", "Label3D", true, false):
		tag.visible = tag.text in ["Ann", "Bob", "Grub"]
	root.get_camera_3d().look_at_from_position(Vector3(4.1, 1.55, -0.9), Vector3(4, 1, 3))
	root.get_camera_3d().fov = 40
	await _check_each_is_drawn(stage, [ann, bob, orc])
	(await _picture()).save_png(setting("picture"))
	await leave(client)


func _open_demo() -> Node:
	# Software rendering is slow, so only the frames that are looked at are drawn.
	RenderingServer.render_loop_enabled = false
	var scene: PackedScene = load("res://village.tscn")
	var village := scene.instantiate()
	village.get_node("Stage").set("wardrobe_folder", setting("wardrobe"))
	root.add_child(village)
	var client: TroupeClient = village.get_node("Client")
	await until(func() -> bool: return client.me != null)
	return village


func _go(client: TroupeClient, x: float, z: float, yaw: float) -> void:
	same(str(await client.send({"command": "goto", "x": x, "z": z})), "ok")
	var goal := Vector3(x, 0, z)
	await until(func() -> bool: return client.me.position.distance_to(goal) < 0.3)
	await until(func() -> bool: return client.me.speed == 0)
	await run(client, "face %d" % yaw)


static func _press(code: Key, down: bool) -> void:
	var event := InputEventKey.new()
	event.keycode = code
	event.physical_keycode = code
	event.pressed = down
	Input.parse_input_event(event)


func _picture() -> Image:
	await process_frame
	RenderingServer.force_draw()
	return root.get_texture().get_image()


func _check_each_is_drawn(stage: TroupeStage, clients: Array[TroupeClient]) -> void:
	var shown := await _picture()
	stage.hide()
	var hidden := await _picture()
	stage.show()
	for client: TroupeClient in clients:
		var chest := client.me.position + Vector3.UP * 0.8
		var pixel := Vector2i(root.get_camera_3d().unproject_position(chest))
		check(shown.get_pixelv(pixel) != hidden.get_pixelv(pixel), client.me.name + " is drawn")
