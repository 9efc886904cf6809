#pragma once

#include <exception>
#include <mutex>

#include "engine/database.h"
#include "engine/duckdb.h"

namespace bayou::engine {

// What our callbacks inside DuckDB know about the query of their connection.
class QueryState : public duckdb::ClientContextState {
 public:
  static constexpr const char* kKey = "bayou";

  QueryState(const Query& query, Workers& workers) : query_(query), workers_(workers) {}

  static QueryState& Of(duckdb::ClientContext& context) {
    return *context.registered_state->Get<QueryState>(kKey);
  }

  const Query& query() const { return query_; }
  Workers& workers() const { return workers_; }

  // Runs our code for DuckDB, which keeps only the text of an exception. We keep the exception.
  template <typename Action>
  auto Guard(Action action) {
    try {
      workers_.CheckCancelled();
      return action();
    } catch (const duckdb::Exception&) {
      throw;
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      throw duckdb::InvalidInputException("A source or a sink failed");
    }
  }

  void RethrowFailure() {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const Query& query_;
  Workers& workers_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace bayou::engine
