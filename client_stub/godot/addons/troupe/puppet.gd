class_name TroupePuppet
extends Node3D
## One character on screen: a [Skeleton3D] that is dressed and animated from a derived look.
##
## A [TroupeStage] drives it. To do so yourself, call [method dress] when the appearance key
## changes, and [method follow] or [method perform] in each frame. It faces +Z.

## Its meshes have changed, and perhaps its [member skeleton].
signal dressed

# How fast the head and the back close on their aim, in parts of the gap a second.
const _AIM_RATE: float = 14.0

## Must be set before it is dressed.
var wardrobe: TroupeWardrobe
## What it wears, or null.
var outfit: TroupeOutfit
## Null while the wardrobe has no model for it.
var skeleton: Skeleton3D
## The clips of the whole body, and those of the spine and above.
var base := TroupeLayer.new(3)
var upper := TroupeLayer.new(2)

var _rig: Node
var _animator: TroupeAnimator
var _aim: TroupeAim
var _worn: Dictionary[TroupeOutfit.Garment, MeshInstance3D] = {}
var _sockets: Dictionary[int, BoneAttachment3D] = {}
var _stowed := false
var _posed := false


## Takes the "appearance" of a look. Only the meshes that differ are replaced, all within this call,
## and the clips go on.
func dress(appearance: Dictionary) -> void:
	var next := wardrobe.outfit(appearance)
	var size: float = appearance["scale"]
	scale = Vector3.ONE * size
	if next == outfit:
		return
	var last := outfit
	outfit = next
	if last == null or last.model != next.model:
		_replace_rig()
	var spare := _worn
	_worn = {}
	for garment: TroupeOutfit.Garment in next.garments:
		_worn[garment] = _take_or_make(garment, spare)
	for instance: MeshInstance3D in spare.values():
		instance.free()
	for garment: TroupeOutfit.Garment in _worn:
		_hang(garment)
	dressed.emit()


## Stands where the character is in this frame, and does what it does. A seat or a mount is already
## in its position.
func follow(who: TroupeCharacter, delta: float) -> void:
	position = who.position
	rotation.y = deg_to_rad(who.yaw)
	if skeleton == null:
		return
	base.advance(delta)
	upper.advance(delta)
	_play(base, who.clip, who.loop, who.rate, who.elapsed, who.length, who.fade)
	var length := who.upper_length
	_play(upper, who.upper_clip, who.upper_loop, 1, who.upper_elapsed, length, who.upper_fade)
	_finish_pose(who.head_pitch, who.head_yaw, who.posture, who.stowed, delta)


## The same in place, for the "activity" of a look, as in a dressing room.
func perform(activity: Dictionary, delta: float) -> void:
	if skeleton == null:
		return
	base.advance(delta)
	upper.advance(delta)
	_play_part(base, activity)
	_play_part(upper, activity["upper"])
	var pitch: float = activity["head"]
	var yaw: float = activity["head_yaw"]
	var stowed: bool = activity["stowed"]
	_finish_pose(pitch, yaw, str(activity["posture"]), stowed, delta)


## The nodes of all that it wears, for an outline or a shadow setting of your own.
func meshes() -> Array[MeshInstance3D]:
	return _worn.values()


## A node that follows a bone, by the name that the model's author gave it. Null if there is none.
func socket(bone: String) -> BoneAttachment3D:
	var index := outfit.model.bone(bone) if skeleton != null else -1
	return _socket(index) if index >= 0 else null


func _replace_rig() -> void:
	if _rig != null:
		_rig.free()
	_rig = null
	skeleton = null
	_animator = null
	_posed = false
	_worn.clear()
	_sockets.clear()
	base = TroupeLayer.new(base.capacity)
	upper = TroupeLayer.new(upper.capacity)
	if outfit.model == null:
		return
	_rig = outfit.model.rig.instantiate()
	skeleton = _rig.get_node(outfit.model.skeleton_path)
	var to_model := Quaternion.IDENTITY
	var node: Node3D = skeleton
	while node != null:
		to_model = node.quaternion * to_model
		node = node.get_parent()
	_aim = TroupeAim.new(outfit, to_model)
	skeleton.add_child(_aim)
	_animator = TroupeAnimator.new(outfit, skeleton)
	_rig.add_child(_animator)
	add_child(_rig)


func _take_or_make(
	garment: TroupeOutfit.Garment, spare: Dictionary[TroupeOutfit.Garment, MeshInstance3D]
) -> MeshInstance3D:
	for old: TroupeOutfit.Garment in spare:
		if old.is_like(garment):
			var kept := spare[old]
			spare.erase(old)
			return kept
	var instance := MeshInstance3D.new()
	instance.name = garment.name.validate_node_name()
	instance.mesh = garment.shape.mesh
	for surface: int in garment.materials.size():
		instance.set_surface_override_material(surface, garment.materials[surface])
	if garment.held == null:
		instance.skin = garment.shape.skin
		instance.skeleton = ^".."
	return instance


func _hang(garment: TroupeOutfit.Garment) -> void:
	var instance := _worn[garment]
	var place := garment.stowed if _stowed else garment.held
	var parent: Node3D = skeleton
	instance.transform = garment.shape.transform
	if place != null:
		parent = _socket(place.bone)
		instance.transform = place.transform * garment.shape.transform
	if instance.get_parent() == null:
		parent.add_child(instance, true)
	elif instance.get_parent() != parent:
		instance.reparent(parent, false)


func _socket(bone: int) -> BoneAttachment3D:
	if not _sockets.has(bone):
		_sockets[bone] = BoneAttachment3D.new()
		_sockets[bone].bone_name = skeleton.get_bone_name(bone)
		skeleton.add_child(_sockets[bone])
	return _sockets[bone]


# `part` is an activity, its "upper" or null.
func _play_part(layer: TroupeLayer, part: Variant) -> void:
	if part == null or part["clip"] == null:
		layer.stop()
		return
	var fields: Dictionary = part
	var rate: float = fields.get("rate", 1)
	var elapsed: float = -1 if fields["elapsed"] == null else fields["elapsed"]
	var length: float = -1 if fields["length"] == null else fields["length"]
	var fade: float = fields["fade"]
	var loop: bool = fields["loop"]
	_play(layer, str(fields["clip"]), loop, rate, elapsed, length, fade)


func _play(
	layer: TroupeLayer,
	clip: String,
	loop: bool,
	rate: float,
	elapsed: float,
	length: float,
	fade: float
) -> void:
	if not layer.is_playing(clip, elapsed):
		var animation := outfit.model.clip(clip) if clip != "" else &""
		if animation == &"":
			if clip != "":
				wardrobe.report_missing("clip " + clip)
			# The whole body goes on with its last clip, which looks better than none.
			if layer == upper:
				layer.stop()
			return
		var play := TroupeLayer.Play.new()
		play.clip = clip
		play.animation = animation
		play.duration = outfit.model.clips.get_animation(animation).length
		play.loop = loop
		play.elapsed = elapsed
		# A newcomer is seen as it is, and does not fade in from its rest pose.
		play.weight = 0.0 if _posed else 1.0
		layer.start(play, fade)
	layer.keep_time(loop, rate, elapsed, length)


func _finish_pose(pitch: float, yaw: float, posture: String, stowed: bool, delta: float) -> void:
	if base.plays and _animator.is_inside_tree():
		_animator.pose(base, upper)
	var closed := 1 - exp(-_AIM_RATE * delta) if _posed else 1.0
	var stoop: float = outfit.postures.get(posture, 0)
	_aim.pitch = lerpf(_aim.pitch, pitch, closed)
	_aim.yaw = lerpf(_aim.yaw, yaw, closed)
	_aim.stoop = lerpf(_aim.stoop, stoop, closed)
	_posed = true
	if stowed != _stowed:
		_stowed = stowed
		for garment: TroupeOutfit.Garment in _worn:
			_hang(garment)
