#include "commands/rerun/transaction_id.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "commands/write/table_write.h"
#include "delta/reserved_transactions.h"

namespace bayou::commands {
namespace {

// In Spark, `CREATE OR REPLACE; INSERT` under one version empties the table when it is run again,
// since only the INSERT is skipped. So a statement that leaves a new, empty table records version v
// under this prefix. The change that follows under v may run, and turns the record into ~v.
constexpr std::string_view kEmptyTablePrefix = "bayou.empty.v1/";

class IdentifiedWrite final : public Job {
 public:
  IdentifiedWrite(Context& context, TransactionId id, WriteKind kind, bool is_from_settings)
      : context_(context),
        id_(std::move(id)),
        empty_id_(std::string(kEmptyTablePrefix) + id_.app_id),
        kind_(kind),
        is_from_settings_(is_from_settings) {}

  bool IsDone(const OpenTable& table, delta::Transaction& transaction, Context&) override {
    place_ = table.place;
    const std::optional<int64_t> changed = transaction.ReadTransactionVersion(id_.app_id);
    const std::optional<int64_t> emptied = transaction.ReadTransactionVersion(empty_id_);
    const std::optional<int64_t> newest = std::max(changed, emptied);
    if (newest < id_.version) return false;

    fills_table_ = kind_ == WriteKind::kChange && emptied == id_.version && newest == id_.version;
    if (fills_table_) return false;

    empties_table_ =
        kind_ != WriteKind::kChange && (emptied == id_.version || emptied == ~id_.version);
    Claim(/*must_be_ours=*/newest == id_.version);
    return true;
  }

  void Record(TableWrite& write, delta::Operation&) override {
    delta::Transaction& transaction = write.transaction();
    empties_table_ = kind_ != WriteKind::kChange && write.FinishFiles().added.empty();
    if (empties_table_) transaction.SetTransactionVersion(empty_id_, id_.version);
    if (fills_table_) transaction.SetTransactionVersion(empty_id_, ~id_.version);
    if (kind_ != WriteKind::kCreateEmpty)
      transaction.SetTransactionVersion(id_.app_id, id_.version);
  }

  void OnCommitted() override { Claim(/*must_be_ours=*/false); }

 private:
  // Spark would silently drop a second statement that runs under the same settings.
  void Claim(bool must_be_ours) {
    if (!is_from_settings_ || context_.explains() || context_.dry_run() != nullptr) return;
    context_.session().Update([&](SessionVariables& variables) {
      const std::pair key(place_.root, empties_table_ ? empty_id_ : id_.app_id);
      const std::pair claim(id_.version, context_.fingerprint());
      auto& owner = variables.transaction_owners.try_emplace(key, claim).first->second;
      if (must_be_ours && owner.first == claim.first && owner.second != claim.second) {
        Fail("TRANSACTION_VERSION_REUSED",
             "Another statement has already written to {} as version {} of '{}', so this one would "
             "be dropped. Raise txnVersion first, or run both as one script under that id.",
             place_.ToString(), id_.version, id_.app_id);
      }
      owner = claim;
      if (variables.settings.IsTrue(kTxnAutoReset) && kind_ != WriteKind::kCreateEmpty) {
        variables.settings.Reset(kTxnVersion);
      }
    });
  }

  Context& context_;
  const TransactionId id_;
  const std::string empty_id_;
  const WriteKind kind_;
  const bool is_from_settings_;
  TablePlace place_;
  bool empties_table_ = false;
  bool fills_table_ = false;
};

}  // namespace

void CheckTransactionId(const TransactionId& id) {
  // An unset shell variable would make unrelated jobs skip each other's writes.
  if (id.app_id.empty()) Fail("DELTA_ILLEGAL_OPTION", "txnAppId must not be empty.");
  if (delta::IsReservedAppId(id.app_id)) {
    Fail("DELTA_ILLEGAL_OPTION", "bayou keeps the txnAppId {} for itself.", id.app_id);
  }
  if (id.version < 0) Fail("DELTA_ILLEGAL_OPTION", "txnVersion must not be negative.");
}

std::optional<TransactionId> ParseTransactionId(const std::optional<std::string>& app_id,
                                                const std::optional<std::string>& version) {
  if (app_id.has_value() != version.has_value()) {
    Fail("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS",
         "txnAppId and txnVersion go together: give both, or neither.");
  }
  if (!app_id) return std::nullopt;
  TransactionId id{*app_id, ParseWholeNumber("txnVersion", *version)};
  CheckTransactionId(id);
  return id;
}

bool HasTransactionId(const Settings& settings) {
  return settings.Find(kTxnAppId) && settings.Find(kTxnVersion);
}

void RefuseUnderTransactionId(std::string_view statement) {
  Fail("UNSUPPORTED_UNDER_TRANSACTION_ID",
       "{} cannot run under a transaction id, since the id is kept in the table: a rerun could not "
       "be told from a new run. Use CREATE OR REPLACE or TRUNCATE, or run it without the id.",
       statement);
}

std::unique_ptr<Job> MakeIdentifiedWrite(Context& context, const ast::Options& options,
                                         WriteKind kind) {
  std::optional<TransactionId> id =
      ParseTransactionId(FindOption(options, "txnAppId"), FindOption(options, "txnVersion"));
  if (context.job() != nullptr) {
    if (!id) return nullptr;
    Fail("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS",
         "This write is part of a stream, or of a script with a transaction id, so it takes no "
         "txnAppId of its own.");
  }

  const bool is_from_settings = !id;
  const Settings& settings = context.settings();
  if (!id) id = ParseTransactionId(settings.Find(kTxnAppId), settings.Find(kTxnVersion));
  if (!id) return nullptr;
  return std::make_unique<IdentifiedWrite>(context, *std::move(id), kind, is_from_settings);
}

}  // namespace bayou::commands
