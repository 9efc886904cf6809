#include "bayou/script.h"

#include <utility>
#include <vector>

#include "api/control_state.h"
#include "api/internals.h"
#include "commands/rerun/script_run.h"
#include "commands/rerun/transaction_id.h"
#include "commands/rerun/version_reuse.h"
#include "sql/parser.h"

namespace bayou {

class Script::State {
 public:
  State(Session& session, std::string_view text, Parameters parameters,
        std::optional<TransactionId> id)
      : session_(session),
        statements_(SplitStatements(text)),
        parameters_(std::move(parameters)),
        id_(std::move(id)) {}

  bool has_next() const { return next_ < statements_.size(); }

  Result Next(Control* control) {
    if (!has_next()) Fail("SCRIPT_FINISHED", "The script has no statement left.");
    if (id_ && !run_) Begin();
    if (run_ && run_->is_finished()) {
      next_ = statements_.size();
      return Internals::MakeResult(session_, commands::ScriptRun::Skipped());
    }

    if (!id_ && next_ >= checked_) LookAhead();
    position_ = next_ + 1;
    Result result =
        run_ ? RunUnderId(control) : session_.Sql(statements_[next_], parameters_, control);
    ++next_;
    return result;
  }

  size_t size() const { return statements_.size(); }
  size_t position() const { return position_; }

 private:
  void Begin() {
    commands::CheckTransactionId(*id_);
    commands::SessionState& session = *Internals::StateOf(session_);
    commands::Context context(session);
    commands::ScriptPlanner planner(context);
    for (position_ = 1; position_ <= statements_.size(); ++position_) {
      planner.Add(sql::ParseStatement(statements_[position_ - 1], parameters_));
    }
    position_ = 0;
    run_.emplace(session, planner.Finish(), Internals::BoundTables(parameters_), *id_,
                 commands::FingerprintOf(statements_, parameters_));
  }

  void LookAhead() {
    commands::SessionState& session = *Internals::StateOf(session_);
    if (!commands::HasTransactionId(session.variables()->settings)) return;
    commands::Context context(session);
    position_ = 0;
    checked_ = next_ + commands::RefuseHalfReplacement(std::span(statements_).subspan(next_),
                                                       parameters_, context);
  }

  Result RunUnderId(Control* control) {
    const commands::Invocation invocation{
        .workers = StartWorkers(*Internals::StateOf(session_), control),
        .dry_run = parameters_.dry_run};
    return Internals::MakeResult(session_, run_->Run(next_, invocation));
  }

  Session& session_;
  const std::vector<std::string> statements_;
  const Parameters parameters_;
  const std::optional<TransactionId> id_;
  std::optional<commands::ScriptRun> run_;
  size_t next_ = 0;
  size_t checked_ = 0;  // LookAhead has seen the statements before this one.
  size_t position_ = 0;
};

Script::Script(Session& session, std::string_view text, Parameters parameters,
               std::optional<TransactionId> id)
    : state_(std::make_unique<State>(session, text, std::move(parameters), std::move(id))) {}

Script::Script(Script&&) noexcept = default;
Script& Script::operator=(Script&&) noexcept = default;
Script::~Script() = default;

bool Script::has_next() const { return state_->has_next(); }

Result Script::Next(Control* control) {
  return WithOurErrors([&] { return state_->Next(control); });
}

size_t Script::size() const { return state_->size(); }
size_t Script::position() const { return state_->position(); }

}  // namespace bayou
