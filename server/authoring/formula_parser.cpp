// Recursive descent, which emits each step as it finishes, and so in postfix order:
//
//   sum     = product {("+" | "-") product}
//   product = factor {("*" | "/") factor}
//   factor  = {"-"} (NUMBER | KEY | "target." KEY | FUNCTION "(" sum {"," sum} ")" | "(" sum ")")
#include "server/authoring/formula_parser.h"

#include <algorithm>
#include <array>

#include "server/authoring/report.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

// Each level of brackets can leave three values waiting.
constexpr size_t max_bracket_depth = (max_formula_depth - 3) / 3 + 1;
constexpr std::string_view target_prefix = "target.";

struct Function {
  std::string_view name;
  FormulaOp op;
  bool takes_more = false;  // than its operation's operands
};

constexpr auto functions = std::to_array<Function>({{"min", FormulaOp::min, true},
                                                    {"max", FormulaOp::max, true},
                                                    {"floor", FormulaOp::floor},
                                                    {"roll", FormulaOp::roll}});

class FormulaParser {
 public:
  FormulaParser(std::string_view text, const Table<AttributeDef>& attributes, FormulaUse use)
      : text_(text), attributes_(attributes), use_(use) {}

  Result<Formula> parse() {
    TROUPE_TRY(sum(0));
    if (peek() != '\0' || at_ < text_.size())
      return fault(at_, peek() == ')' ? "This bracket closes nothing." : "Expected + - * or /.");
    Formula formula{std::string(text_), std::move(steps_)};
    if (!is_well_formed(formula))
      return fault(0, "The formula is too deep. Split it with a derived attribute.");
    return formula;
  }

 private:
  // Skips spaces, and gives what follows them, or NUL at the end.
  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool skip(char symbol) {
    if (peek() != symbol) return false;
    ++at_;
    return true;
  }

  Refused fault(size_t at, std::string_view problem) const {
    if (at >= text_.size())
      return refuse(Error::bad_request, "At the end of the formula: {}", problem);
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    const std::string_view before = text_.substr(0, at);
    return refuse(Error::bad_request, "At character {} of the formula, \"{}\": {}",
                  std::count_if(before.begin(), before.end(), starts_character) + 1,
                  printable(text_.substr(at), 16), problem);
  }

  Result<> emit(const FormulaStep& step) {
    if (steps_.size() == max_formula_steps) {
      return fault(at_, fmt::format("A formula has at most {} numbers, keys and operations.",
                                    max_formula_steps));
    }
    steps_.push_back(step);
    return {};
  }

  // These call each other as deep as max_bracket_depth.
  // NOLINTBEGIN(misc-no-recursion)
  Result<> sum(size_t depth) {
    if (depth > max_bracket_depth)
      return fault(at_ - 1, fmt::format("Brackets nest at most {} deep.", max_bracket_depth));
    TROUPE_TRY(product(depth));
    for (char symbol = peek(); skip('+') || skip('-'); symbol = peek()) {
      TROUPE_TRY(product(depth));
      TROUPE_TRY(emit({symbol == '+' ? FormulaOp::add : FormulaOp::subtract}));
    }
    return {};
  }

  Result<> product(size_t depth) {
    TROUPE_TRY(factor(depth));
    for (char symbol = peek(); skip('*') || skip('/'); symbol = peek()) {
      TROUPE_TRY(factor(depth));
      TROUPE_TRY(emit({symbol == '*' ? FormulaOp::multiply : FormulaOp::divide}));
    }
    return {};
  }

  Result<> factor(size_t depth) {
    bool negated = false;
    while (skip('-')) negated = !negated;
    TROUPE_TRY(operand(depth));
    return negated ? emit({FormulaOp::negate}) : Result<>();
  }

  Result<> operand(size_t depth) {
    if (skip('(')) return sum(depth + 1).and_then([&] { return close_bracket(); });
    const size_t start = at_;
    at_ = std::min(text_.find_first_of(" \t\r\n+-*/(),", at_), text_.size());
    const std::string_view word = text_.substr(start, at_ - start);
    if (word.empty()) return fault(start, "Expected a number, a key or a bracket.");
    if (skip('(')) return call(word, start, depth + 1);
    const bool is_number = word.find_first_not_of("0123456789.") == std::string_view::npos;
    return is_number ? number(word, start) : attribute(word, start);
  }

  Result<> call(std::string_view name, size_t start, size_t depth) {
    const auto* function = std::find_if(functions.begin(), functions.end(),
                                        [&](const Function& each) { return each.name == name; });
    if (function == functions.end())
      return fault(start, "The functions are min, max, floor and roll. Is a * missing?");
    if (function->op == FormulaOp::roll && use_ == FormulaUse::one_character)
      return fault(start, "Only a verb or an effect can roll.");
    const size_t operands = operand_count(function->op);
    size_t given = 0;
    do {
      TROUPE_TRY(sum(depth));
      if (++given >= operands) TROUPE_TRY(emit({function->op}));
    } while (skip(','));
    TROUPE_TRY(close_bracket());
    if (given == operands || (given > operands && function->takes_more)) return {};
    return fault(start, fmt::format("{} takes {}{}, not {}.", name,
                                    operands == 1 ? "one value" : "two values",
                                    function->takes_more ? " or more" : "", given));
  }
  // NOLINTEND(misc-no-recursion)

  Result<> close_bracket() {
    if (skip(')')) return {};
    return fault(at_, "Expected a closing bracket.");
  }

  Result<> number(std::string_view word, size_t start) {
    const std::string_view whole = word.substr(0, word.find('.'));
    std::string_view decimals = word.substr(std::min(whole.size() + 1, word.size()));
    if (word == "." || decimals.find('.') != std::string_view::npos)
      return fault(start, "This is no number.");
    while (decimals.ends_with('0')) decimals.remove_suffix(1);
    if (decimals.size() > 3)
      return fault(start, "A number has at most three decimals. Divide for a finer one.");
    Milli value = 0;
    for (const char digit : fmt::format("{}{:0<3}", whole, decimals)) {
      value = value * 10 + (digit - '0');
      if (value > max_exact)
        return fault(start, fmt::format("A number is at most {}.", max_exact / milli_one));
    }
    return emit({FormulaOp::number, value});
  }

  Result<> attribute(std::string_view word, size_t start) {
    const bool of_target = word.starts_with(target_prefix) && !attributes_.find(word);
    if (of_target && use_ == FormulaUse::one_character)
      return fault(start, "Only a verb or an effect has a target.");
    const std::string_view key = of_target ? word.substr(target_prefix.size()) : word;
    if (const Ref<AttributeDef> found = attributes_.find(key))
      return emit({of_target ? FormulaOp::target_attribute : FormulaOp::attribute, 0, found});
    std::vector<std::string_view> known;
    known.reserve(attributes_.size());
    for (const AttributeDef& def : attributes_) known.push_back(def.key);
    return fault(start, fmt::format("There is no attribute \"{}\".{}", printable(key),
                                    suggestion(key, known)));
  }

  std::string_view text_;
  const Table<AttributeDef>& attributes_;
  FormulaUse use_;
  size_t at_ = 0;
  std::vector<FormulaStep> steps_;
};

}  // namespace

Result<Formula> parse_formula(std::string_view text, const Table<AttributeDef>& attributes,
                              FormulaUse use) {
  return FormulaParser(text, attributes, use).parse();
}

}  // namespace troupe::authoring
