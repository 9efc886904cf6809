#include "commands/cdc/decisions.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace bayou::commands::cdc {
namespace {

bool HasValues(const Event& event) {
  return event.kind() != Kind::kDelete && event.kind() != Kind::kTruncate;
}

}  // namespace

Schema Change::Columns(const Shape& shape) {
  Schema schema = {{"", TypeId::kInteger}, {"", TypeId::kString}};
  std::ranges::move(shape.Fields(), std::back_inserter(schema));
  if (shape.keeps_history) schema.insert(schema.end(), kOldEnd + 1, {"", shape.sequence_type});
  for (size_t i = 0; i < schema.size(); ++i) {
    schema[i].name = "c" + std::to_string(i);
  }
  return schema;
}

BadEvent::BadEvent(Fault what, const Event& event, size_t key_count) : fault(what) {
  for (size_t i = 0; i <= key_count; ++i) {
    const Cell cell = i < key_count ? event.value(i) : event.sequence();
    row.columns.emplace_back(cell.column->type).AppendRange(*cell.column, cell.row, 1);
  }
  row.size = 1;
}

void Decisions::Result::Add(Result other) {
  std::ranges::move(other.changes, std::back_inserter(changes));
  std::ranges::move(other.retained, std::back_inserter(retained));
  event_count += other.event_count;
  keeps_values = keeps_values || other.keeps_values;
  updates_values = updates_values || other.updates_values;
}

Decisions::Decisions(const Shape& shape, const Schema& retained, store::Spool& spool)
    : shape_(shape),
      retained_values_(retained.size() - Retained::kFirstValue),
      changes_(Change::Columns(shape), spool),
      retained_(retained, spool) {
  for (size_t i = 0; i < shape.columns.size(); ++i) {
    const StoredColumn& column = shape.columns[i];
    if (!column.is_tracked) retained_values_[*column.retained - Retained::kFirstValue] = i;
  }
}

void Decisions::Add(const Change& change) {
  changes_.Add(Change::kAction, static_cast<int64_t>(change.action));
  changes_.Add(Change::kKeeps, std::string(change.keeps));
  size_t column = Change::kFirstValue;
  for (const Cell value : change.values) {
    changes_.Add(column++, value);
  }
  if (shape_.keeps_history) {
    changes_.Add(column + Change::kStart, change.start);
    changes_.Add(column + Change::kEnd, change.end);
    changes_.Add(column + Change::kOldEnd, change.old_end);
  }
  changes_.EndRow();
  result_.keeps_values = result_.keeps_values || !change.keeps.empty();
}

void Decisions::Retain(const Event& event) {
  std::string present;
  if (event.origin() == Origin::kState) {
    present = event.rows->columns[Event::kPresent].StringAt(event.row);
  } else if (HasValues(event)) {
    present.assign(shape_.number_count, '0');
    for (size_t i = 0; i < shape_.columns.size(); ++i) {
      if (!event.value(i).is_null()) present[shape_.columns[i].number] = '1';
    }
  }
  retained_.Add(Retained::kKeyLow, key_.low);
  retained_.Add(Retained::kKeyHigh, key_.high);
  retained_.Add(Retained::kSequence, event.sequence());
  retained_.Add(Retained::kKind, static_cast<int64_t>(event.kind()));
  retained_.Add(Retained::kDigest, DigestOf(event));
  retained_.Add(Retained::kPresent, std::move(present));
  for (size_t i = 0; i < retained_values_.size(); ++i) {
    const bool has_value = retained_values_[i] && HasValues(event);
    retained_.Add(Retained::kFirstValue + i,
                  has_value ? event.value(*retained_values_[i]) : Cell());
  }
  retained_.EndRow();
}

bool Decisions::Repeats(const Event& first, const Event& second) {
  if (HasValues(first) != HasValues(second)) return false;
  if (DigestOf(first) == DigestOf(second)) return true;
  if (first.is_new()) return false;

  // Nothing can be said if the first had a value in a column that is no longer stored.
  int64_t comparable = 0;
  for (size_t i = 0; i < shape_.columns.size(); ++i) {
    if (shape_.columns[i].is_provided && first.Had(shape_, i)) ++comparable;
  }
  return std::ranges::count(first.rows->columns[Event::kPresent].StringAt(first.row), '1') >
         comparable;
}

int64_t Decisions::DigestOf(const Event& event) {
  if (event.origin() == Origin::kState) {
    return event.rows->columns[Event::kDigest].values.As<int64_t>()[event.row];
  }
  if (!HasValues(event)) return 0;
  for (size_t i = 0; i < shape_.columns.size(); ++i) {
    digester_.Add(shape_.columns[i].number, event.value(i));
  }
  return digester_.Finish().low;
}

Decisions::Result Decisions::Finish() {
  result_.changes = changes_.Finish();
  result_.retained = retained_.Finish();
  return std::move(result_);
}

}  // namespace bayou::commands::cdc
