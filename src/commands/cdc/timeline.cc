#include "commands/cdc/timeline.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/column_rules.h"
#include "commands/write/keys.h"
#include "commands/write/target.h"
#include "engine/composed_source.h"
#include "engine/spooled_source.h"
#include "sql/functions/cast.h"
#include "sql/functions/literal.h"

namespace bayou::commands::cdc {
namespace {

template <typename Enum>
std::string Spell(Enum value) {
  return std::to_string(static_cast<int>(value));
}

// The probes are the keys whose past is needed: each with its digest, and then the first sequence
// that is new to it.
class TimelineReader {
 public:
  TimelineReader(const Feed& feed, const Shape& shape, state::State& state, TableWrite& write)
      : shape_(shape),
        state_(state),
        write_(write),
        context_(write.context()),
        reads_versions_(shape.keeps_history && write.table().snapshot),
        events_(feed.Events(shape, write.definition(),
                            shape.has_truncates || state.has_rows() || reads_versions_)) {
    std::ranges::move(shape.Fields(), std::back_inserter(schema_));
    if (write.table().snapshot) target_.emplace(write, "");
  }

  Timeline Read() {
    Timeline timeline{ReadTruncates()};
    const std::string truncation = FindTruncation(timeline);

    std::vector<std::string> parts = {SelectNew()};
    if (state_.has_rows() || reads_versions_) {
      const engine::SourcePtr probes = ListProbes(truncation);
      if (state_.has_rows()) parts.push_back(SelectRetained(probes));
      if (reads_versions_) parts.push_back(SelectVersions(probes));
    }
    if (!truncation.empty() && !shape_.keeps_history) parts.push_back(SelectAllKeys());

    const std::string order =
        Format("{}, c{}, c{}, c{}", ListColumns(shape_.key_count, Event::kFirstValue),
               +Event::kSequence, +Event::kOrigin, +Event::kKind);
    timeline.events = context_.Collect(context_.MakeQuery(
        Format("SELECT * FROM ({}) ORDER BY {}", Join(parts, " UNION ALL "), order), schema_));
    return timeline;
  }

 private:
  // A row of the timeline with NULL in all but its origin.
  std::vector<std::string> StartRow(Origin origin) const {
    std::vector<std::string> items;
    for (const Field& field : schema_) {
      items.push_back(sql::NullLiteral(field.type).sql);
    }
    items[Event::kOrigin] = Spell(origin);
    return items;
  }

  static std::string Select(std::vector<std::string> items, const std::string& from) {
    for (size_t i = 0; i < items.size(); ++i) {
      items[i] += Format(" AS c{}", i);
    }
    return Format("(SELECT {} FROM {})", Join(items, ", "), from);
  }

  // What follows FROM for the batch's events that have a key.
  std::string KeyedEvents() const {
    if (!shape_.has_truncates) return events_ + " e";
    return Format("{} e WHERE e.c{} <> {}", events_, Feed::kKind, Spell(Kind::kTruncate));
  }

  Batch ReadTruncates() {
    const Schema schema(schema_.begin(), schema_.begin() + Event::kSequence + 1);
    if (!shape_.has_truncates) return Batch(schema);

    std::string all =
        Format("SELECT {} AS origin, c{} AS sequence FROM {} WHERE c{} = {}", Spell(Origin::kBatch),
               Feed::kSequence, events_, Feed::kKind, Spell(Kind::kTruncate));
    if (state_.has_rows()) {
      Rows no_key(Schema(kDigestColumns, {"", TypeId::kLong}));
      no_key.Add({Digest().low, Digest().high});
      all +=
          Format(" UNION ALL SELECT {}, c{} FROM {}", Spell(Origin::kState), Retained::kSequence,
                 state_.Join(engine::MakeBatchSource(no_key.schema, no_key.batch), kDigestColumns));
    }
    return context_.Fetch(
        Format("SELECT min(origin), {}, sequence FROM ({}) GROUP BY sequence ORDER BY sequence",
               Spell(Kind::kTruncate), all),
        schema);
  }

  // A FROM item for the sequence from which on new truncates change the table, or empty.
  std::string FindTruncation(const Timeline& timeline) {
    std::vector<Event> truncates = timeline.Truncates();
    if (!shape_.keeps_history && !truncates.empty()) truncates = {truncates.back()};
    const auto first = std::ranges::find_if(truncates, &Event::is_new);
    if (first == truncates.end() || !target_) return "";

    const Schema schema = {schema_[Event::kSequence]};
    Batch sequence(schema);
    sequence.columns[0].AppendRange(*first->sequence().column, first->row, 1);
    sequence.size = 1;
    return context_.Scan(engine::MakeBatchSource(schema, std::move(sequence)));
  }

  engine::SourcePtr ListProbes(const std::string& truncation) {
    std::vector<std::string> of_events;
    std::vector<std::string> of_table;
    for (size_t i = 0; i < shape_.key_count; ++i) {
      of_events.push_back(Format("e.c{}", Feed::kFirstValue + i));
      of_table.push_back(Format("t.c{}", shape_.columns[i].position));
    }
    of_events.push_back(Format("e.c{}", Feed::kSequence));
    of_table.emplace_back("cut.c0");
    std::string all = Select(of_events, KeyedEvents());
    if (!truncation.empty()) {
      all += " UNION ALL " + Select(of_table, Format("{} t, {} cut", target_->Scan(), truncation));
    }

    Schema schema = shape_.Fields(shape_.key_count);
    schema.push_back(schema_[Event::kSequence]);
    return WithKeyDigests(Format("SELECT {0}, min(c{1}) FROM ({2}) GROUP BY {0}",
                                 ListColumns(shape_.key_count), shape_.key_count, all),
                          schema, shape_.key_count, context_);
  }

  std::string SelectNew() const {
    std::vector<std::string> items = StartRow(Origin::kBatch);
    items[Event::kKind] = Format("e.c{}", Feed::kKind);
    items[Event::kSequence] = Format("e.c{}", Feed::kSequence);
    for (size_t i = 0; i < shape_.columns.size(); ++i) {
      items[Event::kFirstValue + i] = Format("e.c{}", Feed::kFirstValue + i);
    }
    return Select(std::move(items), KeyedEvents());
  }

  std::string SelectRetained(const engine::SourcePtr& probes) {
    std::vector<std::string> items = StartRow(Origin::kState);
    items[Event::kKind] = Format("r.c{}", Retained::kKind);
    items[Event::kSequence] = Format("r.c{}", Retained::kSequence);
    items[Event::kDigest] = Format("r.c{}", Retained::kDigest);
    items[Event::kPresent] = Format("r.c{}", Retained::kPresent);
    for (size_t i = 0; i < shape_.columns.size(); ++i) {
      const StoredColumn& column = shape_.columns[i];
      std::string& item = items[Event::kFirstValue + i];
      if (i < shape_.key_count) {
        item = Format("r.p{}", kDigestColumns + i);
      } else if (!column.is_tracked) {
        const sql::Term value = ColumnTerm("r", state_.layout().schema, *column.retained);
        item = sql::Cast(value, column.field.type, context_.terms()).sql;
      }
    }
    const size_t first_new = kDigestColumns + shape_.key_count;
    const std::string from = state_.Join(probes, kDigestColumns) + " r";
    if (!shape_.keeps_history) return Select(std::move(items), from);

    // The table tells what came before the first new event, except for the untracked values of a
    // version that a late event splits. The newest event shows whether its version has any.
    const std::string sequence = items[Event::kSequence];
    if (!shape_.has_untracked()) {
      return Select(std::move(items), Format("{} WHERE {} >= r.p{}", from, sequence, first_new));
    }
    const std::string newest = Format("max({}) OVER (PARTITION BY r.c0, r.c1)", sequence);
    return Select(std::move(items),
                  Format("{0} QUALIFY {1} >= r.p{2} OR {1} IS NOT DISTINCT FROM {3}", from, newest,
                         first_new, sequence));
  }

  std::string SelectVersions(const engine::SourcePtr& probes) {
    const Schema& table = write_.definition().schema();
    const auto bound = [&](const std::string& name) {
      const sql::Term column = ColumnTerm("t", table, FindField(table, name).value());
      return sql::Cast(column, shape_.sequence_type, context_.terms()).sql;
    };
    std::vector<std::string> items = TableRow(shape_.columns.size());
    items[Event::kSequence] = bound(kStartColumn);
    items[Event::kEnd] = bound(kEndColumn);

    std::vector<std::string> conditions;
    for (size_t i = 0; i < shape_.key_count; ++i) {
      conditions.push_back(Format("{} IS NOT DISTINCT FROM p.c{}", items[Event::kFirstValue + i],
                                  kDigestColumns + i));
    }
    const Predicate wanted =
        SummarizeColumns(probes, shape_.Fields(shape_.key_count), kDigestColumns, context_);
    std::string from = Format("{} t JOIN {} p ON {}", target_->Scan(wanted), context_.Scan(probes),
                              Join(conditions, " AND "));
    // A patch may take an untracked value from any version before it.
    if (!shape_.has_patches || !shape_.has_untracked()) {
      from += Format(" WHERE {0} IS NULL OR {0} >= p.c{1}", items[Event::kEnd],
                     kDigestColumns + shape_.key_count);
    }
    return Select(std::move(items), from);
  }

  std::string SelectAllKeys() { return Select(TableRow(shape_.key_count), target_->Scan() + " t"); }

  // A row of the table `t`, with the first `count` columns of the shape.
  std::vector<std::string> TableRow(size_t count) const {
    std::vector<std::string> items = StartRow(Origin::kTable);
    items[Event::kKind] = Spell(Kind::kRow);
    for (size_t i = 0; i < count; ++i) {
      items[Event::kFirstValue + i] = Format("t.c{}", shape_.columns[i].position);
    }
    return items;
  }

  const Shape& shape_;
  state::State& state_;
  TableWrite& write_;
  Context& context_;
  const bool reads_versions_;
  const std::string events_;
  Schema schema_ = {{"origin", TypeId::kInteger},       {"kind", TypeId::kInteger},
                    {"sequence", shape_.sequence_type}, {"end", shape_.sequence_type},
                    {"digest", TypeId::kLong},          {"present", TypeId::kString}};
  std::optional<Target> target_;
};

}  // namespace

bool Event::Had(const Shape& shape, size_t column) const {
  if (origin() != Origin::kState) return !value(column).is_null();
  const std::string_view present = rows->columns[kPresent].StringAt(row);
  const size_t number = shape.columns[column].number;
  return number < present.size() && present[number] == '1';
}

std::vector<Event> Timeline::Truncates() const {
  std::vector<Event> all;
  for (uint32_t row = 0; row < truncates.size; ++row) {
    all.push_back({&truncates, row});
  }
  return all;
}

Timeline ReadTimeline(const Feed& feed, const Shape& shape, state::State& state,
                      TableWrite& write) {
  return TimelineReader(feed, shape, state, write).Read();
}

Digest DigestKey(const Batch& rows, uint32_t row, size_t first, size_t count, Digester& digester) {
  for (size_t i = 0; i < count; ++i) {
    digester.Add(i, {&rows.columns[first + i], row});
  }
  return digester.Finish();
}

std::shared_ptr<const engine::Source> WithKeyDigests(const std::string& sql, const Schema& schema,
                                                     size_t key_count, Context& context) {
  std::vector<store::SpooledBatch> batches = context.Collect(context.MakeQuery(sql, schema));
  context.workers().ForEach(batches.size(), [&](size_t i) {
    Batch rows = *batches[i].Load();
    rows.columns.insert(rows.columns.begin(), kDigestColumns, Column(TypeId::kLong));
    Digester digester;
    for (uint32_t row = 0; row < rows.size; ++row) {
      const Digest digest = DigestKey(rows, row, kDigestColumns, key_count, digester);
      rows.columns[0].Append(digest.low);
      rows.columns[1].Append(digest.high);
    }
    batches[i] = context.spool()->Put(std::move(rows));
  });

  Schema digested = schema;
  digested.insert(digested.begin(), kDigestColumns, {"", TypeId::kLong});
  return engine::MakeSpooledSource(std::move(digested), context.spool(), std::move(batches));
}

}  // namespace bayou::commands::cdc
