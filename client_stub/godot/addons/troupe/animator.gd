class_name TroupeAnimator
extends AnimationTree
## Poses a skeleton from two layers of clips.
##
## The tree is one chain of blends with a link for each play, and it keeps no time of its own. The
## layers say where each clip is, so one can join an action part-way or fit it to any length.

var _upper_tracks: Array[NodePath] = []
var _links: Array[AnimationNodeAnimation] = []
var _seeks: Array[StringName] = []
var _weights: Array[StringName] = []
var _base_links: int = 0


## Add it as a child of the model's rig.
func _init(outfit: TroupeOutfit, skeleton: Skeleton3D) -> void:
	name = "Animator"
	callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	add_animation_library(&"", outfit.model.clips)
	if outfit.upper_bone >= 0:
		_add_upper_tracks(outfit.model.skeleton_path, skeleton, outfit.upper_bone)


## [param base] must have a play.
func pose(base: TroupeLayer, upper: TroupeLayer) -> void:
	var plays := base.plays + upper.plays
	# Godot walks every link, even one of no weight, so the chain has none to spare.
	if plays.size() != _links.size() or base.plays.size() != _base_links:
		_base_links = base.plays.size()
		_build_chain(plays.size())
	for link: int in plays.size():
		var play: TroupeLayer.Play = plays[link]
		if _links[link].animation != play.animation:
			_links[link].animation = play.animation
		set(_seeks[link], play.time)
		if link > 0:
			set(_weights[link], play.weight)
	advance(0)


func _add_upper_tracks(skeleton_path: NodePath, skeleton: Skeleton3D, bone: int) -> void:
	_upper_tracks.append(NodePath("%s:%s" % [skeleton_path, skeleton.get_bone_name(bone)]))
	for child: int in skeleton.get_bone_children(bone):
		_add_upper_tracks(skeleton_path, skeleton, child)


func _build_chain(links: int) -> void:
	_links = []
	_seeks = []
	_weights = []
	var chain := AnimationNodeBlendTree.new()
	var last := "seek0"
	for link: int in links:
		var clip := "clip%d" % link
		var seek := "seek%d" % link
		var blend := "blend%d" % link
		_links.append(AnimationNodeAnimation.new())
		_seeks.append(StringName("parameters/%s/seek_request" % seek))
		_weights.append(StringName("parameters/%s/blend_amount" % blend))
		chain.add_node(clip, _links[link])
		chain.add_node(seek, AnimationNodeTimeSeek.new())
		chain.connect_node(seek, 0, clip)
		if link > 0:
			chain.add_node(blend, _new_blend(link >= _base_links))
			chain.connect_node(blend, 0, last)
			chain.connect_node(blend, 1, seek)
			last = blend
	chain.connect_node(&"output", 0, last)
	tree_root = chain


func _new_blend(is_upper: bool) -> AnimationNodeBlend2:
	var blend := AnimationNodeBlend2.new()
	blend.filter_enabled = is_upper
	if is_upper:
		for track: NodePath in _upper_tracks:
			blend.set_filter_path(track, true)
	return blend
