class_name TroupeAim
extends SkeletonModifier3D
## Bends the back and turns the head, on top of whatever clip is playing.

## Degrees up.
var pitch: float = 0.0
## Degrees to the character's left.
var yaw: float = 0.0
## Degrees forwards.
var stoop: float = 0.0

var _outfit: TroupeOutfit
var _to_model: Quaternion


## [param to_model] is the skeleton's rotation in its model, which exporters often turn.
func _init(outfit: TroupeOutfit, to_model: Quaternion) -> void:
	name = "Aim"
	_outfit = outfit
	_to_model = to_model


func _process_modification_with_delta(_delta: float) -> void:
	if stoop != 0 and _outfit.stoop_bone >= 0:
		_turn(_outfit.stoop_bone, Quaternion(Vector3.RIGHT, deg_to_rad(stoop)))
	if pitch != 0 or yaw != 0:
		var aim := Quaternion.from_euler(Vector3(deg_to_rad(-pitch), deg_to_rad(yaw), 0))
		for bone: int in _outfit.head_bones:
			_turn(bone, Quaternion.IDENTITY.slerp(aim, 1.0 / _outfit.head_bones.size()))


# About the model's axes, since every rig points its bones another way.
func _turn(bone: int, turn: Quaternion) -> void:
	var skeleton := get_skeleton()
	var frame := _to_model * skeleton.get_bone_global_pose(bone).basis.get_rotation_quaternion()
	var turned := skeleton.get_bone_pose_rotation(bone) * frame.inverse() * turn * frame
	skeleton.set_bone_pose_rotation(bone, turned.normalized())
