#include <utility>

#include "api/control_state.h"
#include "api/result_rows.h"
#include "base/arrow_export.h"
#include "delta/schema_json.h"
#include "engine/collect.h"

namespace bayou {
namespace {

BatchSupplier SupplyOnce(std::shared_ptr<const Batch> batch) {
  return [batch = std::move(batch)]() mutable { return std::exchange(batch, nullptr); };
}

BatchSupplier SupplyCollected(commands::SessionState& session, const engine::Query& query,
                              Control* control) {
  const commands::Resources resources = session.resources();
  auto spool = std::make_shared<store::Spool>(resources.spool_budget,
                                              resources.database->limits().spill_folder);
  auto batches =
      engine::Collect(*resources.database, query, *spool, *StartWorkers(session, control));
  return [spool, batches = std::move(batches), next = size_t{0}]() mutable {
    return next < batches.size() ? std::exchange(batches[next++], {}).Load() : nullptr;
  };
}

}  // namespace

Result::Result(std::shared_ptr<const Rows> rows) : rows_(std::move(rows)) {}

bool Result::is_query() const { return !rows_->outcome.batch; }

bool Result::is_deterministic() const { return rows_->outcome.deterministic; }

bool Result::is_dry_run() const { return rows_->outcome.is_dry_run; }

std::string Result::SchemaJson() const { return delta::SchemaToJson(rows_->outcome.query.schema); }

ArrowArrayStream Result::Collect(Control* control) const {
  if (!is_query()) return Stream();
  const engine::Query& query = rows_->outcome.query;
  return WithOurErrors(
      [&] { return ExportStream(query.schema, SupplyCollected(*rows_->session, query, control)); });
}

ArrowArrayStream Result::Stream(Control* control) const {
  const engine::Query& query = rows_->outcome.query;
  if (!is_query()) return ExportStream(query.schema, SupplyOnce(rows_->outcome.batch));

  commands::SessionState& session = *rows_->session;
  return WithOurErrors([&] {
    BatchSupplier next =
        session.resources().database->Stream(query, StartWorkers(session, control));
    return ExportStream(query.schema, [next = std::move(next)] { return WithOurErrors(next); });
  });
}

Result Result::AsText() const {
  return WithOurErrors([&] {
    return Result(std::make_shared<Rows>(rows_->session,
                                         commands::CastToText(*rows_->session, rows_->outcome)));
  });
}

}  // namespace bayou
