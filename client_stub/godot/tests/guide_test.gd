extends "suite.gd"
## Watches the script of docs/godot.md, which is main.gd here.


func test_ann_runs_in_her_robe() -> void:
	var main := Node3D.new()
	main.set_script(load("res://main.gd"))
	root.add_child(main)
	var client: TroupeClient = main.get("client")
	var stage: TroupeStage = main.get("stage")
	await until(func() -> bool: return client.me != null and stage.puppets.has(client.me.entity))
	var ann := stage.puppets[client.me.entity]
	await until(func() -> bool: return ann.find_child("peasant_body_1", true, false) != null)
	var thigh := ann.outfit.model.bone("thigh_l")
	var standing := ann.skeleton.get_bone_pose_rotation(thigh)
	var start := ann.position
	Input.action_press("ui_left")
	await until(func() -> bool: return ann.position.x < start.x - 2)
	await until(
		func() -> bool: return ann.skeleton.get_bone_pose_rotation(thigh).angle_to(standing) > 0.3
	)
	same(ann.base.current().clip, "Jog_Fwd_Loop")
	check(root.get_camera_3d().is_position_in_frustum(ann.position), "the camera follows her")
	await leave(client)
