class_name TroupeAnimator
extends AnimationTree
## Poses a skeleton from two layers of clips.
##
## The tree is one chain of blends with a link for each play, and it keeps no time of its own. The
## layers say where each clip is, so one can join an action part-way or fit it to any length.

var _links: Array[AnimationNodeAnimation] = []
var _seeks: Array[StringName] = []
var _weights: Array[StringName] = []


## Add it as a child of the model's rig. The last [param upper_links] move only the upper body.
func _init(outfit: TroupeOutfit, skeleton: Skeleton3D, links: int, upper_links: int) -> void:
	name = "Animator"
	callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	add_animation_library(&"", outfit.model.clips)
	var chain := AnimationNodeBlendTree.new()
	var last := ""
	for link: int in links + upper_links:
		var seek := "seek%d" % link
		var blend := "blend%d" % link
		_links.append(AnimationNodeAnimation.new())
		_links[link].animation = outfit.model.clips.get_animation_list()[0]
		_seeks.append(StringName("parameters/%s/seek_request" % seek))
		_weights.append(StringName("parameters/%s/blend_amount" % blend))
		chain.add_node("clip%d" % link, _links[link])
		chain.add_node(seek, AnimationNodeTimeSeek.new())
		chain.connect_node(seek, 0, "clip%d" % link)
		if link == 0:
			last = seek
			continue
		var mix := AnimationNodeBlend2.new()
		mix.filter_enabled = link >= links
		if mix.filter_enabled and outfit.upper_bone >= 0:
			_let_through(mix, outfit.model.skeleton_path, skeleton, outfit.upper_bone)
		chain.add_node(blend, mix)
		chain.connect_node(blend, 0, last)
		chain.connect_node(blend, 1, seek)
		last = blend
	chain.connect_node(&"output", 0, last)
	tree_root = chain


func pose(base: TroupeLayer, upper: TroupeLayer) -> void:
	_set_links(base, 0)
	_set_links(upper, base.capacity)
	advance(0)


static func _let_through(mix: AnimationNode, path: NodePath, skeleton: Skeleton3D, bone: int) -> void:
	mix.set_filter_path("%s:%s" % [path, skeleton.get_bone_name(bone)], true)
	for child: int in skeleton.get_bone_children(bone):
		_let_through(mix, path, skeleton, child)


func _set_links(layer: TroupeLayer, first: int) -> void:
	for index: int in layer.capacity:
		var link := first + index
		var weight := 0.0
		if index < layer.plays.size():
			var play := layer.plays[index]
			weight = play.weight
			if _links[link].animation != play.animation:
				_links[link].animation = play.animation
			set(_seeks[link], play.time)
		if link > 0:
			set(_weights[link], weight)
