#include <cstdio>

#include "client_stub/cli/printer.h"
#include "client_stub/cli/table.h"
#include "client_stub/cli/tables.h"

namespace troupe::cli {
namespace {

void print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

class TextPrinter : public Printer {
 public:
  explicit TextPrinter(bool prompts) : prompts_(prompts) {}

  void joined(const Client& client) override {
    const Replica& replica = client.replica();
    print(fmt::format("{} {} in {}. Type `help` for the commands.\n",
                      client.created() ? "Created" : "Playing", safe_text(client.sheet().name),
                      safe_text(replica.content()->zones[replica.zone()].key)));
  }

  void roster(const Client& client) override {
    std::vector<Row> rows = {{"NAME", "BODY"}};
    for (const msg::RosterEntry& entry : *client.roster()) rows.push_back({entry.name, entry.body});
    print(rows.size() > 1 ? format_table(rows) : "This account has no characters.\n");
  }

  void idle(Client& client) override {
    if (const std::string text = news(client); !text.empty()) {
      leave_prompt();
      print(text);
    }
    if (prompts_ && !at_prompt_) print(safe_text(client.sheet().name) + "> ");
    at_prompt_ = prompts_;
  }

  void answered(std::span<const Outcome> outcomes, Client& client) override {
    at_prompt_ = false;
    for (const Outcome& outcome : outcomes) print(outcome_text(outcome));
    print(news(client));
  }

  void skipped() override { at_prompt_ = false; }

  // The reason itself is a diagnostic, on stderr.
  void failed(const Refusal& /*why*/) override { leave_prompt(); }

 private:
  void leave_prompt() {
    if (at_prompt_) print("\n");
    at_prompt_ = false;
  }

  std::string news(Client& client) {
    std::string text;
    const bool online = client.status() == ClientStatus::playing;
    if (online != online_ && client.status() != ClientStatus::closed) {
      text += online ? "* Connected again.\n" : "* The connection is lost; trying again.\n";
    }
    online_ = online;
    for (const Notice& notice : client.take_notices()) {
      text +=
          "* " + safe_text(notice.message + (notice.data.empty() ? "" : ": " + notice.data)) + "\n";
    }
    if (client.trade() != shown_trade_) {
      shown_trade_ = client.trade();
      if (!shown_trade_.partner.empty()) {
        text += "* Trade:\n" + offers_text(*client.replica().content(), shown_trade_);
      }
    }
    return text;
  }

  bool prompts_;
  bool at_prompt_ = false;
  bool online_ = true;
  TradeView shown_trade_;
};

}  // namespace

std::unique_ptr<Printer> make_text_printer(bool prompts) {
  return std::make_unique<TextPrinter>(prompts);
}

}  // namespace troupe::cli
