#include "server/models/clip_guess.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "shared/content/animation.h"

namespace troupe {
namespace {

using Words = std::set<std::string, std::less<>>;

struct Entry {
  std::string_view name;
  std::string_view values;
};

// A word, and the others that mean the same.
constexpr auto synonyms = std::to_array<Entry>({
    {"fwd", "f forward forwards front"},
    {"bwd", "b back backward backwards"},
    {"left", "l"},
    {"right", "r"},
    {"idle", "idling"},
    {"walk", "walking"},
    {"run", "running jog jogging"},
    {"sprint", "sprinting"},
    {"crouch", "crouching crouched sneak sneaking"},
    {"prone", "crawl crawling"},
    {"swim", "swimming"},
    {"jump", "jumping"},
    {"fall", "falling"},
    {"land", "landing"},
    {"start", "enter begin"},
    {"end", "exit stop"},
    {"turn", "turning"},
    {"stand", "standing"},
    {"sit", "sitting seated"},
    {"drive", "driving driver"},
    {"die", "dying death"},
    {"carry", "carrying"},
    {"holding", "hold"},
    {"climb", "climbing"},
    {"attack", "attacking"},
    {"block", "blocking parry"},
    {"hit", "hurt damage"},
    {"cast", "casting spell spellcast"},
    {"chop", "chopping"},
    {"harvest", "harvesting"},
    {"craft", "crafting fix fixing"},
    {"interact", "interacting"},
    {"pick", "picking pickup"},
    {"consume", "drink drinking eat eating"},
    {"dance", "dancing"},
    {"talk", "talking"},
    {"celebrate", "celebrating cheer cheering victory"},
    {"cry", "crying"},
});

constexpr std::string_view noise =
    "loop looping cycle anim animation action armature in place emote";

constexpr std::string_view exporters = "mixamo com layer base take";
constexpr std::string_view handed =
    "hand handed arm holding carry weapon sword shield axe bow knife dagger spear staff gun pistol "
    "rifle torch lantern item";

// A name that has one of these beyond a pattern's own words is about something else:
// "Crouch_Idle" is no idle.
constexpr std::string_view decisive =
    "walk run sprint crouch prone swim jump fall land start end to turn sit drive die carry climb "
    "attack block hit dance talk torch lantern";
constexpr std::string_view directions = "fwd bwd left right";

// A state, and the patterns of words that suggest it, best first.
constexpr auto plain_patterns = std::to_array<Entry>({
    {"idle", "idle,stand,survey,rest,static"},
    {"die", "die,dead"},
    {"swim_idle", "swim idle,tread,treading"},
    {"jump_start", "jump start,jump"},
    {"jump_loop", "jump idle,jump fall,fall,jump"},
    {"jump_land", "jump land,land,jump end"},
    {"crouch_enter", "crouch start"},
    {"crouch_exit", "crouch end"},
    {"prone_enter", "prone start"},
    {"prone_exit", "prone end"},
    {"crouch_idle", "crouch idle,crouch"},
    {"prone_idle", "prone idle"},
    {"carry_move", "carry walk,carry run,holding walk,holding run"},
    {"carry_idle", "carry idle,carry,holding both,holding idle"},
    {"guard_idle", "guard idle,guard,sword idle,combat idle"},
    {"turn_left", "turn left"},
    {"turn_right", "turn right"},
    {"hit", "hit"},
    {"pick_up", "pick"},
    {"sit", "sit idle,sit"},
    {"sit_driver", "drive"},
    {"idle_torch", "idle torch"},
    {"idle_lantern", "idle lantern"},
    {"attack", "attack,punch,slash,bite"},
    {"block", "block"},
    {"cast", "cast idle,cast"},
    {"chop", "chop"},
    {"harvest", "harvest"},
    {"craft", "craft"},
    {"interact", "interact"},
    {"consume", "consume"},
    {"climb", "climb"},
    {"emote_dance", "dance"},
    {"emote_talk", "idle talk,talk"},
    {"emote_yes", "yes"},
    {"emote_no", "no"},
    {"emote_celebrate", "celebrate"},
    {"emote_cry", "cry"},
});

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(pieces.back().size() + 1, text.size()));
  }
  return pieces;
}

bool has_word(std::string_view list, std::string_view word) {
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool is_upper(char letter) {
  return letter >= 'A' && letter <= 'Z';
}
bool is_lower(char letter) {
  return letter >= 'a' && letter <= 'z';
}

// In lower case, and in order.
std::vector<std::string> spelt_words(std::string_view name) {
  std::vector<std::string> words(1);
  for (size_t index = 0; index < name.size(); ++index) {
    const char letter = name[index];
    const bool capital_starts_word =
        is_upper(letter) && ((index > 0 && is_lower(name[index - 1])) ||
                             (index + 1 < name.size() && is_lower(name[index + 1])));
    if (capital_starts_word || !(is_upper(letter) || is_lower(letter))) words.emplace_back();
    if (is_lower(letter)) words.back() += letter;
    if (is_upper(letter)) words.back() += static_cast<char>(letter - 'A' + 'a');
  }
  std::erase_if(words,
                [](const std::string& word) { return word.empty() || has_word(noise, word); });
  return words;
}

// Exporters put the rig's name before the clip's, and their own words on either side:
// "Fox|Walk", "Rig|Walk|BaseLayer", "Walk|mixamo.com|Layer0".
std::vector<std::string> own_words(std::string_view name) {
  std::vector<std::vector<std::string>> parts;
  for (const std::string_view part : split(name, '|')) {
    std::vector<std::string> words = spelt_words(part);
    const auto is_own = [](const std::string& word) { return !has_word(exporters, word); };
    if (std::any_of(words.begin(), words.end(), is_own)) parts.push_back(std::move(words));
  }
  std::vector<std::string> words;
  for (size_t part = parts.size() > 1 ? 1 : 0; part < parts.size(); ++part)
    words.insert(words.end(), parts[part].begin(), parts[part].end());
  return words;
}

// `names` has the words of every clip.
Words meanings_of(std::vector<std::string> words, const std::set<std::vector<std::string>>& names) {
  // "Walk_B" is the second take if there is a "Walk_A".
  if (!words.empty() && words.back().size() == 1 && words.back() <= "f") {
    std::vector<std::string> take_before = words;
    --take_before.back().front();
    if (names.contains(take_before)) words.back() = "take";
  }
  for (std::string& word : words) {
    const auto same = std::find_if(synonyms.begin(), synonyms.end(), [&](const Entry& entry) {
      return has_word(entry.values, word);
    });
    if (same != synonyms.end()) word = same->name;
  }
  // A side belongs to the thing that it follows or precedes: "Run_swordRight", "Run_Left_Hand".
  for (size_t at = 0; at < words.size(); ++at) {
    const bool is_hand = (at > 1 && has_word(handed, words[at - 1])) ||
                         (at + 1 < words.size() && has_word(handed, words[at + 1]));
    if (is_hand && (words[at] == "left" || words[at] == "right")) words[at] = "side";
  }
  return {words.begin(), words.end()};
}

struct Candidate {
  const ModelClip* clip;
  Words words;
};

// How many words the name has beyond the pattern; none if it does not match. When `directed`, a
// stray direction or "idle" rules it out too.
std::optional<size_t> surplus(const Words& words, std::string_view pattern, bool directed) {
  const auto wanted = split(pattern, ' ');
  const auto present = [&](std::string_view word) { return words.contains(word); };
  if (!std::all_of(wanted.begin(), wanted.end(), present)) return std::nullopt;
  for (const std::string& word : words) {
    if (has_word(pattern, word)) continue;
    if (has_word(decisive, word)) return std::nullopt;
    if (directed && (word == "idle" || has_word(directions, word))) return std::nullopt;
  }
  // "Idle_Attack" is more likely a stance than a blow, so it is a last resort.
  const size_t doubt = words.contains("idle") && !has_word(pattern, "idle") ? 4 : 0;
  return words.size() - wanted.size() + doubt;
}

// Each surplus word costs one, as does each step down the patterns. A tie goes to the
// plainer name, and then to the first.
const ModelClip* best_clip(const std::vector<Candidate>& candidates, std::string_view patterns,
                           bool directed) {
  const ModelClip* best = nullptr;
  std::pair best_cost{SIZE_MAX, SIZE_MAX};
  size_t rank = 0;
  for (const std::string_view pattern : split(patterns, ',')) {
    for (const Candidate& candidate : candidates) {
      const auto extra = surplus(candidate.words, pattern, directed);
      if (!extra || std::pair(*extra + rank, *extra) >= best_cost) continue;
      best = candidate.clip;
      best_cost = {*extra + rank, *extra};
    }
    ++rank;
  }
  return best;
}

std::string moving_patterns(std::string_view gait, std::string_view direction) {
  std::string way(direction);
  std::replace(way.begin(), way.end(), '_', ' ');
  const bool forwards = direction == "fwd";
  if (gait == "crouch" || gait == "prone") {
    // A bare "Crouch" is a pose, where a bare "Crawl" moves.
    return fmt::format("{0} {1},{0} walk {1}", gait, way) +
           (forwards ? fmt::format(",{} walk{}", gait, gait == "prone" ? ",prone" : "") : "");
  }
  std::string patterns = fmt::format("{} {}", gait, way);
  if (forwards) patterns = fmt::format("{},{}", gait, patterns);
  if (gait == "walk" && !forwards) patterns += ",strafe " + way;
  if (gait == "run" && forwards) patterns += ",gallop";
  return patterns;
}

}  // namespace

std::map<std::string, std::string> guess_states(const std::vector<ModelClip>& clips) {
  std::vector<Candidate> candidates;
  candidates.reserve(clips.size());
  std::set<std::vector<std::string>> names;
  for (const ModelClip& clip : clips) names.insert(own_words(clip.name));
  for (const ModelClip& clip : clips)
    candidates.push_back({&clip, meanings_of(own_words(clip.name), names)});
  std::map<std::string, std::string> states;
  const auto guess = [&](std::string state, std::string_view patterns, bool directed) {
    if (const ModelClip* clip = best_clip(candidates, patterns, directed)) {
      states[std::move(state)] = clip->name;
    }
  };
  for (const Entry& entry : plain_patterns) {
    guess(std::string(entry.name), entry.values, entry.name.ends_with("idle"));
  }
  guess("swim_fwd", moving_patterns("swim", "fwd"), true);
  for (const std::string_view gait : locomotion_names) {
    for (const std::string_view direction : direction_names) {
      guess(fmt::format("{}_{}", gait, direction), moving_patterns(gait, direction), true);
    }
  }
  return states;
}

}  // namespace troupe
