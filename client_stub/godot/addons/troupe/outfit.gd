class_name TroupeOutfit
extends RefCounted
## All that is drawn for one appearance key. Puppets that look alike share one, and never change it.


## One mesh as it is worn.
class Garment:
	## That of its node in the wardrobe.
	var name: String
	var shape: TroupeArtFile.Shape
	## One for each surface.
	var materials: Array[Material] = []
	## Null for a skinned mesh.
	var held: Place
	var stowed: Place

	func is_like(other: Garment) -> bool:
		return shape == other.shape and materials == other.materials


## Where a rigid piece hangs.
class Place:
	var bone: int
	var transform: Transform3D


## Null if the wardrobe has no model for the body, and then nothing is drawn.
var model: TroupeArtFile
var garments: Array[Garment] = []
## The bones that share the head's aim.
var head_bones := PackedInt32Array()
## The root of the upper layer, or -1.
var upper_bone: int = -1
## The bone that a posture bends, or -1.
var stoop_bone: int = -1
## Degrees forwards, by posture.
var postures: Dictionary = {}
