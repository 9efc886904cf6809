#include "commands/write/conform.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/call.h"
#include "sql/functions/cast.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"
#include "sql/functions/nested.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

using sql::Term;

// Which field of `from` fills each field of `to`.
std::vector<std::optional<size_t>> MatchFields(const DataType& from, const DataType& to,
                                               const std::string& name, const FieldRules& rules) {
  std::vector<std::optional<size_t>> sources;
  for (const Field& field : to.fields()) {
    const size_t position = sources.size();
    if (rules.by_name) {
      sources.push_back(FindField(from.fields(), field.name));
    } else {
      sources.push_back(position < from.fields().size() ? std::optional(position) : std::nullopt);
    }
  }

  const size_t missing = std::ranges::count(sources, std::optional<size_t>());
  const bool has_extra = sources.size() - missing < from.fields().size();
  if (has_extra || (missing > 0 && !rules.allow_missing)) {
    const bool is_short = !rules.by_name && !has_extra;
    Fail(is_short ? "DELTA_INSERT_COLUMN_ARITY_MISMATCH" : rules.error_class,
         "The fields of {} differ. The table has {}, and the value {}.{}", name, to.ToString(),
         from.ToString(),
         has_extra ? " To add fields, write WITH SCHEMA EVOLUTION after INSERT or MERGE." : "");
  }
  return sources;
}

Term ConformStruct(const Term& value, const DataType& type, const std::string& name,
                   const FieldRules& rules, sql::Context& terms,
                   const std::optional<Term>& previous) {
  const std::vector<std::optional<size_t>> sources = MatchFields(value.type, type, name, rules);
  const bool keeps_fields = previous && std::ranges::count(sources, std::optional<size_t>()) > 0;

  return sql::Let(value, terms, [&](const Term& whole) {
    const Term built = BuildStruct(type, [&](size_t i) {
      const Field& field = type.fields()[i];
      const auto old = previous ? std::optional(sql::GetField(*previous, i)) : std::nullopt;
      if (!sources[i]) return old.value_or(sql::NullLiteral(field.type));
      return Conform(sql::GetField(whole, *sources[i]), field.type,
                     name + "." + SpellName(field.name), rules, terms, old);
    });
    if (!keeps_fields) return sql::NullWhereNull(whole, built);

    // A NULL must not wipe out the fields that only the table has.
    const Term present = sql::Apply(
        "or",
        {sql::Apply("isnotnull", {whole}, terms), sql::Apply("isnotnull", {*previous}, terms)},
        terms);
    return sql::Apply("when", {present, built}, terms);
  });
}

}  // namespace

Term Conform(const Term& value, const DataType& type, const std::string& name,
             const FieldRules& rules, sql::Context& terms, const std::optional<Term>& previous) {
  if (value.type == type) return value;

  const auto conform_part = [&](size_t position) -> sql::Transform {
    return [&, position](const Term& part) {
      return Conform(part, type.fields()[position].type, name, rules, terms);
    };
  };
  switch (value.type.id() == type.id() ? type.id() : TypeId::kVoid) {
    case TypeId::kStruct:
      return ConformStruct(value, type, name, rules, terms, previous);
    case TypeId::kArray:
      return sql::TransformArray(value, terms, conform_part(0));
    case TypeId::kMap:
      return sql::TransformMap(value, terms, conform_part(0), conform_part(1));
    default:
      return sql::StoreAssign(value, type, name, terms, rules.overflow_class);
  }
}

Term LimitLengths(Term value, const Field& column, sql::Context& terms) {
  for (const sql::LengthLimit& limit : sql::ParseLengthLimits(column)) {
    value = sql::TransformAt(value, limit.path, terms, [&](const Term& text) {
      return sql::FitLength(text, limit.length, limit.padded, column.name);
    });
  }
  return value;
}

Term BuildStruct(const DataType& type, const std::function<Term(size_t)>& field) {
  std::vector<Term> fields;
  for (size_t i = 0; i < type.fields().size(); ++i) {
    fields.emplace_back(field(i)).name = type.fields()[i].name;
  }
  return sql::MakeStruct(fields);
}

}  // namespace bayou::commands
