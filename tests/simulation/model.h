// What the statements of a simulation mean, on a table of the columns k and v.

#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace bayou::simulation {

using Random = std::mt19937_64;
using Row = std::pair<int64_t, int64_t>;
using Rows = std::vector<Row>;

inline constexpr char kRoot[] = "/warehouse/main/default/t";
inline constexpr char kAppId[] = "job";

struct Statement {
  enum class Kind : uint8_t {
    kAppend,
    kAppendOnce,  // Under the txnVersion `other`.
    kUpsert,
    kUpsertSum,  // Adds the values of the key `other`, so that its source reads the target.
    kDelete,
    kRekey,  // To `other`.
    kRestore,
    kOptimize,
    kVacuum,
    kAlter,
    kRead,
  };

  std::string Sql() const;
  // The keys whose rows it depends on.
  std::vector<int64_t> ReadKeys() const;
  bool IsMaintenance() const { return kind >= Kind::kOptimize && kind <= Kind::kAlter; }

  Kind kind = Kind::kRead;
  int64_t id = 0;  // Unique in its scenario. It is the value that is written, too.
  int64_t key = 0;
  int64_t other = 0;
};

// The rows that a statement takes out and puts in.
struct Effect {
  bool empty() const { return removed.empty() && added.empty(); }

  Rows removed;
  Rows added;
};

// One version of the table.
struct State {
  Effect EffectOf(const Statement& statement) const;
  State After(const Statement& statement) const;

  Rows rows;  // Sorted.
  int64_t app_version = -1;
};

// What versions 1 and 2 insert, before the writers start.
Rows FirstRows();
Rows SecondRows();

struct Scenario {
  static Scenario FromSeed(uint64_t seed);
  std::string Describe() const;

  uint64_t seed = 0;
  bool has_vectors = false;
  bool has_features = false;  // Checkpoints, the change feed, row tracking and commit timestamps.
  int steps_per_switch = 1;
  std::vector<std::vector<Statement>> writers;
};

}  // namespace bayou::simulation
