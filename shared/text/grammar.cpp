#include "shared/text/grammar.h"

#include <algorithm>
#include <array>
#include <limits>

#include "shared/core/utf8.h"
#include "shared/text/arguments.h"
#include "shared/text/words.h"

namespace troupe {
namespace {

using grammar::Arguments;

// Well inside the reach of whatever is to be used there.
constexpr int32_t fixture_gap_mm = 1000;

template <Query::Kind kind>
Statement query(Arguments& /*arguments*/) {
  return Query{.kind = kind};
}

template <class Kind>
Statement bare(Arguments& /*arguments*/) {
  return Command{Kind{}};
}

template <class Kind>
Statement on_character(Arguments& arguments) {
  return Command{Kind{arguments.character()}};
}

// The count of words decides, since a character may be called "at".
Statement look(Arguments& arguments) {
  Query query{.kind = Query::Kind::look};
  if (arguments.left() > 0 && !(arguments.left() == 2 && arguments.peek() == "at")) {
    query.name = arguments.word("NAME");
  }
  if (arguments.skip("at")) query.at = arguments.whole("TICK", 0, std::numeric_limits<Tick>::max());
  return query;
}

Statement unequip(Arguments& arguments) {
  cmd::Unequip command{.slot = arguments.key("SLOT")};
  if (arguments.left() > 0) {
    command.item = arguments.item(
        "ITEM", [&](const Item& item) { return item.location.slot == command.slot ? 0 : 1; });
  }
  return command;
}

// A container of the same key that the character holds comes first.
bool names_chest(const Scope& scope, std::string_view word) {
  const FixtureDef* fixture = scope.content.fixture(scope.content.find_fixture(scope.zone, word));
  const ItemDef* def = scope.content.items.get(word);
  const auto is_it = [&](const Item& item) { return item.key == word; };
  const bool holds_one = def != nullptr && def->container &&
                         std::any_of(scope.sheet.items.begin(), scope.sheet.items.end(), is_it);
  return fixture != nullptr && fixture->kind == FixtureKind::chest && !holds_one;
}

Statement put(Arguments& arguments) {
  cmd::Put command{.item = arguments.item()};
  if (names_chest(arguments.scope(), arguments.peek())) {
    command.chest = arguments.key("CHEST");
  } else if (!arguments.skip("root")) {
    command.target = arguments.item("CONTAINER", [&](const Item& item) {
      return item.id == command.item ? 2 : Arguments::unworn_first(item);
    });
  }
  command.count = arguments.optional_count();
  return command;
}

Statement walk(Arguments& arguments) {
  Intent intent{.heading = arguments.angle("HEADING"), .speed_mm_s = full_speed};
  if (arguments.peek() != "facing") intent.gait = arguments.optional_gait(Gait::run);
  intent.facing = arguments.skip("facing") ? arguments.angle("YAW") : intent.heading;
  return cmd::Walk{intent};
}

// A prop may have been put down somewhere else.
Vec3 place_of(const Scope& scope, EntityId fixture) {
  for (const Thing& thing : scope.things) {
    if (thing.entity == fixture) return thing.position;
  }
  return scope.content.fixture(fixture)->position;
}

Statement go_to(Arguments& arguments) {
  const Scope& scope = arguments.scope();
  const EntityId fixture = scope.content.find_fixture(scope.zone, arguments.peek());
  cmd::GoTo command;
  if (!fixture && arguments.peek().find_first_of("+-.0123456789") == 0) {
    command.x_mm = arguments.metres("X");
    command.z_mm = arguments.metres("Z");
  } else if (const std::string key = arguments.key("FIXTURE"); fixture) {
    const Vec3 place = place_of(scope, fixture);
    command = {.x_mm = place.x, .z_mm = place.z, .short_mm = fixture_gap_mm};
  } else {
    arguments.fail(refuse(Error::not_found, "This zone has no fixture \"{}\".", printable(key)));
  }
  command.gait = arguments.optional_gait(Gait::run);
  return command;
}

Statement stance(Arguments& arguments) {
  constexpr auto names = std::to_array<std::string_view>({"stand", "crouch", "prone"});
  return cmd::SetStance{static_cast<Stance>(arguments.choice(names))};
}

Statement guard(Arguments& arguments) {
  constexpr auto names = std::to_array<std::string_view>({"on", "off"});
  return cmd::Guard{arguments.choice(names) == 0};
}

Statement cast(Arguments& arguments) {
  return cmd::Cast{arguments.key("SPELL"),
                   arguments.left() > 0 ? arguments.character() : EntityId{}};
}

template <bool withdraw>
Statement offer(Arguments& arguments) {
  const Scope& scope = arguments.scope();
  if (arguments.left() == 2 && scope.content.currencies.find(arguments.peek())) {
    return cmd::Offer{.withdraw = withdraw,
                      .currency = arguments.key("CURRENCY"),
                      .amount = arguments.whole("AMOUNT", 0, max_exact)};
  }
  if (arguments.left() == 2) {
    const int64_t amount = arguments.whole("AMOUNT", 0, max_exact);
    return cmd::Offer{
        .withdraw = withdraw, .currency = arguments.key("CURRENCY"), .amount = amount};
  }
  const std::span<const Item> offered = scope.offered;
  const auto is_named = [&](const Item& item) { return item.key == arguments.peek(); };
  if (withdraw && scope.content.currencies.find(arguments.peek()) &&
      std::none_of(offered.begin(), offered.end(), is_named)) {
    return cmd::Offer{.withdraw = true, .currency = arguments.key("CURRENCY")};
  }
  const auto rank = [&](const Item& item) {
    const bool on_offer = std::any_of(offered.begin(), offered.end(),
                                      [&](const Item& other) { return other.id == item.id; });
    return on_offer == withdraw ? Arguments::unworn_first(item) : 2;
  };
  return cmd::Offer{arguments.item("ITEM", rank), withdraw};
}

struct Form {
  Usage usage;
  Statement (*parse)(Arguments&);

  std::string_view word() const { return usage.syntax.substr(0, usage.syntax.find(' ')); }
};

// Braces evaluate from left to right, which is the order of the words.
constexpr auto forms = std::to_array<Form>({
    {{"Read", "sheet", "Attributes with their sources, vitals, effects and the pack"},
     query<Query::Kind::sheet>},
    {{"Read", "paperdoll", "What is worn, and where it is drawn"}, query<Query::Kind::paperdoll>},
    {{"Read", "who", "The characters in view"}, query<Query::Kind::who>},
    {{"Read", "look [NAME] [at TICK]", "What a character looks like and is doing"}, look},
    {{"Read", "events", "The action events since this was last asked"}, query<Query::Kind::events>},
    {{"Read", "ground", "The items, props and corpses in view"}, query<Query::Kind::ground>},
    {{"Read", "offers", "Both sides of the open trade"}, query<Query::Kind::offers>},
    {{"Read", "chest", "What the open chest holds"}, query<Query::Kind::chest>},
    {{"Read", "zone", "The zone that you are in, and its public properties"},
     query<Query::Kind::zone>},
    {{"Read", "catalog", "Every definition of the game"}, query<Query::Kind::catalog>},
    {{"Read", "help", "This list"}, query<Query::Kind::help>},

    {{"Items", "equip ITEM [SLOT]", "Wear or hold an item"},
     [](Arguments& a) -> Statement { return cmd::Equip{a.item(), a.optional_key("SLOT")}; }},
    {{"Items", "unequip SLOT [ITEM]", "Take off what is in a slot"}, unequip},
    {{"Items", "dress ITEM[@SLOT],...", "Change the whole outfit in one step"},
     [](Arguments& a) -> Statement { return cmd::Dress{a.outfit()}; }},
    {{"Items", "put ITEM CONTAINER [COUNT]",
      "Move it into a container, a chest or `root`, or onto a stack"},
     put},
    {{"Items", "drop ITEM [COUNT]", "Leave it on the ground"},
     [](Arguments& a) -> Statement { return cmd::Drop{a.item(), a.optional_count()}; }},
    {{"Items", "take ITEM [COUNT]", "Take it out of the open chest, or pick it up from the ground"},
     [](Arguments& a) -> Statement { return cmd::Take{a.loose_item(), a.optional_count()}; }},
    {{"Items", "open CHEST", "Look into a chest within reach"},
     [](Arguments& a) -> Statement { return cmd::Open{a.key("CHEST")}; }},
    {{"Items", "use ITEM", "Use it, as by drinking a potion"},
     [](Arguments& a) -> Statement { return cmd::Use{a.item()}; }},

    {{"Move", "walk HEADING [walk|run|sprint] [facing YAW]", "Keep moving; the default is run"},
     walk},
    {{"Move", "goto FIXTURE|X Z [walk|run|sprint]", "Go there, round any walls"}, go_to},
    {{"Move", "follow NAME [METRES]", "Keep up with someone; the default is 1 m behind"},
     [](Arguments& a) -> Statement {
       return cmd::Follow{a.character(), a.left() > 0 ? a.metres("METRES", 0) : fixture_gap_mm};
     }},
    {{"Move", "enter DOOR", "Go through a door within reach"},
     [](Arguments& a) -> Statement { return cmd::Enter{a.key("DOOR")}; }},
    {{"Move", "wander METRES [walk|run|sprint]", "Go to a random place at most that far away"},
     [](Arguments& a) -> Statement {
       return Wander{a.metres("METRES", 0), a.optional_gait(Gait::walk)};
     }},
    {{"Move", "stop", "Stand still, and end an emote or a verb"}, bare<cmd::Stop>},
    {{"Move", "face YAW", "Turn; 0 faces +Z and 90 faces +X"},
     [](Arguments& a) -> Statement { return cmd::Face{a.angle("YAW")}; }},
    {{"Move", "jump", "Jump"}, bare<cmd::Jump>},
    {{"Move", "head PITCH YAW", "Aim the head; its yaw counts only while seated"},
     [](Arguments& a) -> Statement {
       return cmd::Head{a.signed_angle("PITCH"), a.signed_angle("YAW")};
     }},

    {{"Pose", "stance stand|crouch|prone", "Change stance"}, stance},
    {{"Pose", "sit SEAT", "Take a seat within reach"},
     [](Arguments& a) -> Statement { return cmd::Sit{a.key("SEAT")}; }},
    {{"Pose", "ride NAME [SEAT]", "Take a seat on a mount or a vehicle within reach"},
     [](Arguments& a) -> Statement { return cmd::Ride{a.character(), a.optional_key("SEAT")}; }},
    {{"Pose", "unsit", "Get up, or get off"}, bare<cmd::Unsit>},
    {{"Pose", "lift PROP", "Carry a prop within reach"},
     [](Arguments& a) -> Statement { return cmd::Lift{a.key("PROP")}; }},
    {{"Pose", "putdown", "Put the prop down"}, bare<cmd::PutDown>},
    {{"Pose", "emote KEY", "Play an emote"},
     [](Arguments& a) -> Statement { return cmd::Emote{a.key("KEY")}; }},

    {{"Verbs", "gather NODE", "Gather from a node within reach"},
     [](Arguments& a) -> Statement { return cmd::Gather{a.key("NODE")}; }},
    {{"Verbs", "craft RECIPE", "Make something at its station"},
     [](Arguments& a) -> Statement { return cmd::Craft{a.key("RECIPE")}; }},
    {{"Verbs", "cast SPELL [NAME]", "Cast on someone, or on yourself"}, cast},
    {{"Verbs", "guard on|off", "Raise or lower your guard"}, guard},
    {{"Verbs", "block", "Block"}, bare<cmd::Block>},
    {{"Verbs", "attack NAME", "Strike someone within reach"}, on_character<cmd::Attack>},
    {{"Verbs", "perform VERB", "Do another verb of the content"},
     [](Arguments& a) -> Statement { return cmd::Perform{a.key("VERB")}; }},

    {{"Trade", "trade NAME", "Open a trade"}, on_character<cmd::Trade>},
    {{"Trade", "offer ITEM|AMOUNT CURRENCY", "Add an item to your side, or set its money"},
     offer<false>},
    {{"Trade", "withdraw ITEM|CURRENCY", "Take an item or money off your side"}, offer<true>},
    {{"Trade", "accept [REVISION]", "Agree to both sides as they stand, or as in that revision"},
     [](Arguments& a) -> Statement {
       if (a.left() == 0) return cmd::Accept{a.scope().trade_revision};
       return cmd::Accept{static_cast<uint32_t>(a.whole("REVISION", 1, UINT32_MAX))};
     }},
    {{"Trade", "cancel", "End the trade"}, bare<cmd::Cancel>},

    {{"Other", "call NAME [JSON]", "Run a command of the game's own"},
     [](Arguments& a) -> Statement { return cmd::Call{a.key("NAME"), a.optional_json()}; }},
    {{"Other", "wait TICKS", "Let time pass, at 20 ticks a second"},
     [](Arguments& a) -> Statement { return Wait{a.whole("TICKS", 0, max_wait_ticks)}; }},
    {{"Other", "quit", "Leave the world at once"}, bare<cmd::Quit>},
});

Refused no_command() {
  return refuse(Error::bad_request, "The line has no command; `help` lists them.");
}

}  // namespace

Result<std::vector<std::string>> split_statements(std::string_view line) {
  const auto pieces = split_outside_quotes(line, ";");
  TROUPE_TRY(pieces);
  if (pieces->empty()) return no_command();
  return std::vector<std::string>(pieces->begin(), pieces->end());
}

Result<Statement> parse_statement(const Scope& scope, std::string_view text) {
  const auto words = split_words(text);
  TROUPE_TRY(words);
  return parse_words(scope, *words, text);
}

Result<Statement> parse_words(const Scope& scope, std::span<const std::string> words,
                              std::string_view text) {
  if (words.empty()) return no_command();
  for (const Form& form : forms) {
    if (form.word() != words.front()) continue;
    Arguments arguments(scope, text, words.subspan(1), form.usage.syntax);
    Statement statement = form.parse(arguments);
    TROUPE_TRY(arguments.finish());
    return statement;
  }
  return refuse(Error::bad_request, "There is no command \"{}\"; `help` lists them.",
                printable(words.front()));
}

std::vector<Usage> statement_usages() {
  std::vector<Usage> usages;
  usages.reserve(forms.size());
  for (const Form& form : forms) usages.push_back(form.usage);
  return usages;
}

}  // namespace troupe
