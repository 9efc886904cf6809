#include "sql/functions/nested.h"

#include <vector>

namespace bayou::sql {

Term TransformAt(const Term& value, std::span<const size_t> path, Context& context,
                 const Transform& leaf) {
  if (path.empty()) return leaf(value);

  const auto if_on_path = [&](size_t position) -> Transform {
    return [&, position](const Term& part) {
      return position == path[0] ? TransformAt(part, path.subspan(1), context, leaf) : part;
    };
  };
  if (value.type.id() == TypeId::kArray) return TransformArray(value, context, if_on_path(0));
  if (value.type.id() == TypeId::kMap) {
    return TransformMap(value, context, if_on_path(0), if_on_path(1));
  }
  return Let(value, context, [&](const Term& whole) {
    std::vector<Term> fields;
    for (const Field& field : value.type.fields()) {
      const size_t position = fields.size();
      fields.emplace_back(if_on_path(position)(GetField(whole, position))).name = field.name;
    }
    return NullWhereNull(whole, MakeStruct(fields));
  });
}

}  // namespace bayou::sql
