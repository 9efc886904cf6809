// ALTER COLUMN.

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/alter/field_path.h"
#include "commands/alter/length_limits.h"
#include "commands/write/column_rules.h"
#include "delta/column_metadata.h"
#include "delta/properties.h"
#include "delta/schema_walk.h"
#include "delta/type_widening.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

using Change = ast::AlterColumns::Change;

constexpr char kUnsupportedChange[] = "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP";

// Whether every value of the one string type is a value of the other.
bool HoldsAllOf(const std::optional<sql::LengthLimit>& to,
                const std::optional<sql::LengthLimit>& from) {
  if (!to) return true;
  if (!from) return false;
  return to->padded ? from->padded && to->length == from->length : to->length >= from->length;
}

void ChangeStringType(const Field& wanted, const std::string& name, Field& field) {
  if (!HoldsAllOf(LengthLimitOf(wanted), LengthLimitOf(field))) {
    Fail("NOT_SUPPORTED_CHANGE_COLUMN", "The values of {} may not fit the new length.", name);
  }
  field.metadata.erase(std::string(delta::kCharVarcharKey));
  field.metadata.insert(wanted.metadata.begin(), wanted.metadata.end());
}

void ChangeType(const Change& change, Field& field, Alteration& alteration) {
  const Field wanted = SpreadLengthLimits(*change.type);
  const std::string name = SpellDotted(change.column);
  const DataType& from = field.type;
  const DataType& to = wanted.type;
  if (from == TypeId::kString && to == from) return ChangeStringType(wanted, name, field);
  if (from == to) return;
  if (from.is_nested()) {
    Fail("CANNOT_UPDATE_FIELD", "Change the type of {} a field, element, key or value at a time.",
         name);
  }

  if (from != TypeId::kVoid) {
    if (!delta::CanWiden(from, to)) {
      Fail(kUnsupportedChange, "{} cannot change from {} to {} without rewriting the table.", name,
           from.ToString(), to.ToString());
    }
    if (!alteration.before().widens_types()) {
      Fail(kUnsupportedChange, "To widen {}, first set the table property {} to true.", name,
           delta::property::kTypeWidening);
    }
  }
  if (IsGenerated(field)) {
    Fail("DELTA_GENERATED_COLUMNS_DATA_TYPE_MISMATCH", "{} is generated, so its type is fixed.",
         name);
  }
  CheckNoDependents(change.column, alteration);
  field.type = to;
  field.metadata.insert(wanted.metadata.begin(), wanted.metadata.end());
}

// Spark refuses this. We allow it once the rows show that it holds.
void RequireNoNull(const ast::Name& name, Alteration& alteration) {
  const Schema& schema = alteration.before().schema();
  const std::optional<Positions> positions = delta::FindPath(schema, name);
  if (!positions) {
    Fail(kUnsupportedChange, "{} lies in an array or a map, so it cannot be NOT NULL.",
         SpellDotted(name));
  }
  const RowExpression value = AnalyzeOverRow(*sql::ParseExpression(SpellDotted(name)), schema,
                                             Alteration::kRow, alteration.context());
  if (const int64_t count = alteration.CountRows(value.term.sql + " IS NULL"); count > 0) {
    Fail("DELTA_NEW_NOT_NULL_VIOLATION", "{} is NULL in {} rows of {}.", SpellDotted(name), count,
         alteration.table().place.ToString());
  }
}

void SetDefault(const std::string& expression, Field& column, Context& context) {
  delta::SetMetadataText(column, delta::kCurrentDefaultKey, expression);
  try {
    const sql::Term value = DefaultOf(column, context);
    if (value.foldable && !value.type.is_nested()) context.terms().evaluate(value);
  } catch (const Error& error) {
    Fail("INVALID_DEFAULT_VALUE", "{} cannot be the default of {}. {}", expression,
         SpellName(column.name), error.message());
  }
}

// Moves the high-water mark past the values that were inserted by hand. It never moves back.
void SyncIdentity(const ast::Name& name, Field& column, Alteration& alteration) {
  std::optional<delta::Identity> identity = delta::IdentityOf(column);
  if (!identity) {
    Fail("DELTA_IDENTITY_COLUMNS_ALTER_NON_IDENTITY_COLUMN", "{} is not an identity column.",
         SpellDotted(name));
  }
  const int direction = identity->step > 0 ? 1 : -1;
  const std::string query =
      Format("SELECT {}({}.c{}) FROM {}", direction > 0 ? "max" : "min", Alteration::kRow,
             RequireFieldPath(alteration.before().schema(), name)[0], alteration.ScanRows());
  const Value last = alteration.context().Fetch(query, {{"", TypeId::kLong}}).columns[0].ValueAt(0);
  if (IsNull(last)) return;

  const Int128 distance = (Int128{std::get<int64_t>(last)} - identity->start) * direction;
  const Int128 stride = Int128{identity->step} * direction;
  if (distance < 0) return;
  const Int128 mark = identity->start + (distance + stride - 1) / stride * identity->step;
  if (mark != static_cast<int64_t>(mark)) {
    Fail("ARITHMETIC_OVERFLOW", "The identity column {} has no value left.", SpellDotted(name));
  }
  if (!identity->high_water_mark || (mark - *identity->high_water_mark) * direction > 0) {
    identity->high_water_mark = mark;
    delta::SetIdentity(column, *identity);
  }
}

void CheckAllowed(const Change& change, const Field& field, const DataType& parent) {
  const std::string name = SpellDotted(change.column);
  const bool changes_default = change.default_value || change.drop_default;
  if (parent.id() != TypeId::kStruct && (change.comment || change.nullable || change.position)) {
    Fail(change.comment ? "DELTA_UNSUPPORTED_COMMENT_MAP_ARRAY" : kUnsupportedChange,
         "{} is a part of an array or a map, so only its type can change.", name);
  }
  if (delta::IdentityOf(field) && (change.type || changes_default)) {
    Fail("DELTA_IDENTITY_COLUMNS_ALTER_COLUMN_NOT_SUPPORTED",
         "The identity column {} has a fixed type, and no default.", name);
  }
  if (changes_default && (change.column.size() > 1 || IsGenerated(field))) {
    Fail(kUnsupportedChange, "{} is nested or generated, so it cannot have a default.", name);
  }
}

void ChangeField(const Change& change, Field& field, Alteration& alteration) {
  if (change.type) ChangeType(change, field, alteration);
  if (change.nullable == false && field.nullable) RequireNoNull(change.column, alteration);
  if (change.nullable) field.nullable = *change.nullable;
  if (change.comment) delta::SetMetadataText(field, delta::kCommentKey, *change.comment);
  if (change.drop_default) field.metadata.erase(std::string(delta::kCurrentDefaultKey));
  if (change.default_value) SetDefault(change.default_value->text, field, alteration.context());
  if (change.sync_identity) SyncIdentity(change.column, field, alteration);
}

}  // namespace

void Alter(const ast::AlterColumns& action, Alteration& alteration) {
  Schema schema = SpreadLengthLimits(alteration.spec.schema);
  std::vector<std::string> described;
  for (const Change& change : action.changes) {
    const Positions positions = RequireFieldPath(schema, change.column);
    CheckAllowed(change, delta::FieldAt(schema, positions), ParentType(schema, positions));
    EditFieldsAt(schema, std::span(positions).first(positions.size() - 1), [&](Schema& siblings) {
      const auto field = siblings.begin() + positions.back();
      ChangeField(change, *field, alteration);
      described.push_back(DescribeField({change.column.begin(), change.column.end() - 1}, *field));
      if (!change.position || SameName(change.position->after.value_or(""), field->name)) return;
      Field moved = std::move(*field);
      siblings.erase(field);
      PlaceField(std::move(moved), change.position, siblings);
    });
  }

  alteration.spec.schema = GatherLengthLimits(std::move(schema));
  alteration.Apply();
  if (described.size() == 1) {
    alteration.Commit("CHANGE COLUMN", {{"column", described[0]}});
  } else {
    alteration.Commit("CHANGE COLUMNS", {{"columns", "[" + Join(described, ",") + "]"}});
  }
}

}  // namespace bayou::commands
