#include "simulation/model.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace bayou::simulation {
namespace {

using Kind = Statement::Kind;

// Two of them have no row at first.
constexpr int64_t kKeyCount = 6;

constexpr std::array kMix = {
    Kind::kAppend, Kind::kAppendOnce, Kind::kAppendOnce, Kind::kUpsert,    Kind::kUpsert,
    Kind::kUpsert, Kind::kUpsert,     Kind::kUpsertSum,  Kind::kUpsertSum, Kind::kDelete,
    Kind::kDelete, Kind::kRekey,      Kind::kRekey,      Kind::kRestore,   Kind::kOptimize,
    Kind::kVacuum, Kind::kAlter,      Kind::kRead,       Kind::kRead};

std::string Upsert(const std::string& source) {
  return Format(
      "MERGE INTO t USING ({}) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = t.v + s.v "
      "WHEN NOT MATCHED THEN INSERT *",
      source);
}

Rows WithKey(Rows rows, int64_t key) {
  std::erase_if(rows, [&](const Row& row) { return row.first != key; });
  return rows;
}

Effect UpsertEffect(const Rows& matched, int64_t key, int64_t value) {
  if (matched.empty()) return {.added = {{key, value}}};
  Effect effect{matched, matched};
  for (Row& row : effect.added) {
    row.second += value;
  }
  return effect;
}

}  // namespace

std::string Statement::Sql() const {
  switch (kind) {
    case Kind::kAppend:
      return Format("INSERT INTO t VALUES ({}, {})", key, id);
    case Kind::kAppendOnce:
      return Format("INSERT INTO t WITH (txnAppId = '{}', txnVersion = {}) VALUES ({}, {})", kAppId,
                    other, key, id);
    case Kind::kUpsert:
      return Upsert(Format("SELECT {}L k, {}L v", key, id));
    case Kind::kUpsertSum:
      return Upsert(
          Format("SELECT {}L k, coalesce(sum(v), 0) + {} v FROM t WHERE k = {}", key, id, other));
    case Kind::kDelete:
      return Format("DELETE FROM t WHERE k = {}", key);
    case Kind::kRekey:
      return Format("UPDATE t SET k = {} WHERE k = {}", other, key);
    case Kind::kRestore:
      return "RESTORE t TO VERSION AS OF 1";
    case Kind::kOptimize:
      return "OPTIMIZE t";
    case Kind::kVacuum:
      return "VACUUM t RETAIN 0 HOURS";
    case Kind::kAlter:
      return Format("ALTER TABLE t SET TBLPROPERTIES (note = '{}')", id);
    case Kind::kRead:
      break;
  }
  return "SELECT k, v FROM t";
}

std::vector<int64_t> Statement::ReadKeys() const {
  if (kind == Kind::kAppend || kind == Kind::kAppendOnce) return {};
  if (kind == Kind::kUpsertSum) return {std::min(key, other), std::max(key, other)};
  return {key};
}

Effect State::EffectOf(const Statement& statement) const {
  const Rows matched = WithKey(rows, statement.key);
  switch (statement.kind) {
    case Kind::kAppendOnce:
      if (app_version >= statement.other) return {};
      [[fallthrough]];
    case Kind::kAppend:
      return {.added = {{statement.key, statement.id}}};
    case Kind::kUpsert:
      return UpsertEffect(matched, statement.key, statement.id);
    case Kind::kUpsertSum: {
      int64_t sum = statement.id;
      for (const Row& row : WithKey(rows, statement.other)) {
        sum += row.second;
      }
      return UpsertEffect(matched, statement.key, sum);
    }
    case Kind::kDelete:
      return {.removed = matched};
    case Kind::kRekey: {
      Effect effect{matched, matched};
      for (Row& row : effect.added) {
        row.first = statement.other;
      }
      return effect;
    }
    case Kind::kRestore:
      return {rows, FirstRows()};
    default:
      return {};
  }
}

State State::After(const Statement& statement) const {
  const Effect effect = EffectOf(statement);
  State next{effect.added, app_version};
  std::ranges::set_difference(rows, effect.removed, std::back_inserter(next.rows));
  std::ranges::sort(next.rows);
  if (statement.kind == Kind::kAppendOnce) {
    next.app_version = std::max(app_version, statement.other);
  }
  return next;
}

Rows FirstRows() { return {{0, 1000}, {1, 2000}, {3, 3000}}; }
Rows SecondRows() { return {{4, 4000}}; }

Scenario Scenario::FromSeed(uint64_t seed) {
  Random random(seed);
  Scenario scenario{.seed = seed,
                    .has_vectors = random() % 3 > 0,
                    .has_features = random() % 4 == 0,
                    .steps_per_switch = 2 << (random() % 4)};
  int64_t id = 0;
  scenario.writers.resize(2 + random() % 2);
  for (std::vector<Statement>& statements : scenario.writers) {
    statements.resize(2);
    for (Statement& statement : statements) {
      statement.kind = kMix[random() % kMix.size()];
      statement.id = ++id;
      statement.key = random() % kKeyCount;
      statement.other = (statement.key + 1 + random() % (kKeyCount - 1)) % kKeyCount;
      if (statement.kind == Kind::kAppendOnce) statement.other %= 2;
    }
  }
  return scenario;
}

std::string Scenario::Describe() const {
  std::string text =
      Format("seed {}, deletion vectors {}, features {}", seed, has_vectors, has_features);
  for (size_t writer = 0; writer < writers.size(); ++writer) {
    for (const Statement& statement : writers[writer]) {
      text += Format("\n  writer {}, statement {}: {}", writer, statement.id, statement.Sql());
    }
  }
  return text;
}

}  // namespace bayou::simulation
