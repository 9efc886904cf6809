#include "bayou/session.h"

#include <utility>

#include "api/control_state.h"
#include "api/internals.h"
#include "api/result_rows.h"
#include "base/text.h"
#include "commands/rerun/script_plan.h"
#include "commands/rerun/transaction_id.h"
#include "engine/arrow_source.h"
#include "sql/parser.h"
#include "store/local_store.h"
#include "store/routing_store.h"

#ifdef BAYOU_CLOUDS
#include "cloud/cloud_store.h"
#endif

namespace bayou {
namespace {

commands::Settings ReadSettings(const Options& options) {
  commands::Settings settings;
  for (const auto& [key, value] : options.settings) {
    settings.Set(key, value);
  }
  return settings;
}

std::shared_ptr<store::ObjectStore> OpenStores(const Options& options) {
#ifdef BAYOU_CLOUDS
  auto stores = store::MakeRoutingStore(store::MakeLocalStore(), cloud::MakeCloudStore());
#else
  auto stores = store::MakeRoutingStore(store::MakeLocalStore(), nullptr);
#endif
  stores->Configure({}, options.storage_options);
  return stores;
}

// Only a write under the session's transaction id needs one, and it costs a pass over the text.
size_t Fingerprint(std::string_view statement, const Parameters& parameters,
                   const commands::SessionState& session) {
  if (!commands::HasTransactionId(session.variables()->settings)) return 0;
  const std::string text(statement);
  return commands::FingerprintOf({&text, 1}, parameters);
}

}  // namespace

class Session::State : public commands::SessionState {
 public:
  using SessionState::SessionState;
};

std::shared_ptr<commands::SessionState> Internals::StateOf(const Session& session) {
  return session.state_;
}

Result Internals::MakeResult(const Session& session, commands::Outcome outcome) {
  return Result(std::make_shared<Result::Rows>(session.state_, std::move(outcome)));
}

commands::Views Internals::BoundTables(const Parameters& parameters) {
  commands::Views bound;
  for (const auto& [name, result] : parameters.tables) {
    if (!result.rows_->outcome.view) {
      Fail("UNSUPPORTED_FEATURE", "The result of AsText cannot stand for the table {}.", name);
    }
    bound[FoldName(name)] = result.rows_->outcome.view;
  }
  return bound;
}

Session::Session(const Options& options)
    : state_(WithOurErrors([&] {
        return std::make_shared<State>(OpenStores(options), options.warehouse,
                                       ReadSettings(options));
      })) {}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Result Session::Sql(std::string_view statement, const Parameters& parameters, Control* control) {
  return WithOurErrors([&] {
    const commands::Views bound = Internals::BoundTables(parameters);
    const commands::Invocation invocation{.workers = StartWorkers(*state_, control),
                                          .dry_run = parameters.dry_run};
    const sql::ast::Statement parsed = sql::ParseStatement(statement, parameters);
    const size_t fingerprint = Fingerprint(statement, parameters, *state_);
    return Internals::MakeResult(
        *this, commands::Execute(*state_, parsed, bound, fingerprint, invocation));
  });
}

Result Session::FromArrow(ArrowArrayStream* stream) {
  return WithOurErrors([&] {
    return Internals::MakeResult(*this, commands::OutcomeOf(engine::MakeArrowSource(*stream)));
  });
}

void Session::CreateOrReplaceTempView(std::string_view name, ArrowArrayStream* stream) {
  const Result rows = FromArrow(stream);
  state_->Update([&](commands::SessionVariables& variables) {
    variables.views[FoldName(name)] = rows.rows_->outcome.view;
  });
}

void Session::AddStorageOptions(const std::map<std::string, std::string>& options,
                                std::string_view folder) {
  WithOurErrors([&] {
    state_->warehouse().store()->Configure(folder.empty() ? "" : commands::AbsolutePath(folder),
                                           options);
  });
}

void Session::Interrupt() { state_->Interrupt(); }

std::vector<std::string> SplitStatements(std::string_view script) {
  return sql::SplitScript(script);
}

std::string_view Version() { return BAYOU_VERSION; }

}  // namespace bayou
