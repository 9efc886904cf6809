#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bayou/export.h"
#include "bayou/session.h"

namespace bayou {

// Delta's txnAppId and txnVersion. A table skips a version at or below the one that it holds.
struct TransactionId {
  std::string app_id;
  int64_t version = 0;
};

// Statements that run in order, each with its own commit. For one thread at a time.
//
// Under a transaction id, the whole script happens once, however often it is run, killed or raced:
// a rerun skips the statements that have committed, and a skipped statement returns the column
// `skipped`. A script that has finished returns just one such result.
class BAYOU_API Script {
 public:
  // `session` must outlive the script.
  Script(Session& session, std::string_view text, Parameters parameters = {},
         std::optional<TransactionId> id = std::nullopt);
  Script(Script&&) noexcept;
  Script& operator=(Script&&) noexcept;
  ~Script();

  bool has_next() const;
  // Runs the next statement, as Session::Sql does. Under an id, the first call checks all of the
  // script before it runs anything.
  Result Next(Control* control = nullptr);

  size_t size() const;
  // The statement that Next last worked on, from 1. It is 0 if a failure concerns them all.
  size_t position() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace bayou
