class_name TroupeLayer
extends RefCounted
## The clips that one layer of a puppet is playing: the newest fades in over those beneath it.


class Play:
	## As the content names it.
	var clip: String
	## As the model does.
	var animation: StringName
	var duration: float
	var loop: bool
	## Seconds into the clip.
	var time: float = 0.0
	## Seconds of the clip in each second.
	var rate: float = 1.0
	## Of the state, or -1 if it is not timed.
	var elapsed: float = -1.0
	## Over the plays beneath it.
	var weight: float = 0.0

	func is_free_loop() -> bool:
		return loop and elapsed < 0

	func seek(seconds: float) -> void:
		# Just short of the end, where a clip that was imported as a loop would wrap.
		time = fposmod(seconds, duration) if loop else clampf(seconds, 0, duration * 0.9999)


# A prediction that is corrected can take `elapsed` back a little, which is no new action.
const _RESTART_SECONDS: float = 0.1

## Oldest first.
var plays: Array[Play] = []
## The most plays that are blended. Beyond that the oldest is dropped.
var capacity: int

var _fade: float = 0.0
var _stopped := true


func _init(most: int) -> void:
	capacity = most


## The play that the layer is fading to, or null.
func current() -> Play:
	return null if _stopped else plays[-1]


## Moves every play on, and their fades.
func advance(delta: float) -> void:
	var step := delta / _fade if _fade > 0 else 1.0
	for play: Play in plays:
		play.seek(play.time + delta * play.rate)
		play.weight = move_toward(play.weight, 0.0 if _stopped else 1.0, step)
	while _stopped and plays and plays[0].weight == 0:
		plays.pop_front()
	while plays.size() > 1 and plays[1].weight == 1:
		plays.pop_front()


## Whether the current play already shows this state.
func is_playing(clip: String, elapsed: float) -> bool:
	var play := current()
	if play == null or play.clip != clip:
		return false
	return elapsed < 0 or elapsed > play.elapsed - _RESTART_SECONDS


func start(play: Play, fade: float) -> void:
	var last := current()
	# From a walk to a run, the same foot stays in front.
	if last != null and last.is_free_loop() and play.is_free_loop():
		play.time = last.time / last.duration * play.duration
	if plays.size() == capacity:
		plays.pop_front()
	plays.append(play)
	_fade = fade
	_stopped = false


func stop() -> void:
	_stopped = true


## Sets the current play by the state's clock, if it has one. [param length] is -1 for none.
func keep_time(loop: bool, rate: float, elapsed: float, length: float) -> void:
	var play := current()
	# A body with no clip for an action falls back to its idle, which must not be squeezed.
	if play.is_free_loop() and elapsed >= 0:
		return
	play.loop = loop
	play.elapsed = elapsed
	play.rate = play.duration / length if length > 0 and not loop else rate
	if elapsed >= 0:
		play.seek(elapsed * play.rate)
